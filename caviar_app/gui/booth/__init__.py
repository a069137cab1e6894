"""The demo booth: a full-screen front end for strangers."""

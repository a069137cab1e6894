"""The phone companion. Only `running` and what it imports load FastAPI."""

CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE labels (
    id                TEXT PRIMARY KEY,
    name              TEXT NOT NULL,
    scientific_name   TEXT NOT NULL,
    scientific_source TEXT NOT NULL,
    key               TEXT NOT NULL UNIQUE
);

CREATE TABLE pictures (
    id       TEXT PRIMARY KEY,
    name     TEXT NOT NULL,
    width    INTEGER NOT NULL,
    height   INTEGER NOT NULL,
    sketch   INTEGER NOT NULL,
    file     TEXT,
    checksum TEXT
);

CREATE TABLE refs (
    number    INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    picture   TEXT NOT NULL REFERENCES pictures,
    label     TEXT NOT NULL REFERENCES labels,
    automatic TEXT NOT NULL,
    model     TEXT NOT NULL,
    guidance  TEXT NOT NULL,
    origin    TEXT NOT NULL,
    author    TEXT NOT NULL,
    colours   TEXT NOT NULL,
    replaces  TEXT NOT NULL,
    created   TEXT NOT NULL,
    live      INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX refs_by_label ON refs (label);
CREATE INDEX refs_by_picture ON refs (picture);

CREATE TABLE features (
    reference INTEGER NOT NULL REFERENCES refs,
    extractor TEXT NOT NULL,
    vector    BLOB NOT NULL,
    PRIMARY KEY (reference, extractor)
);

CREATE TABLE log (
    number    INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    time      TEXT NOT NULL,
    action    TEXT NOT NULL,
    author    TEXT NOT NULL,
    picture   TEXT,
    label     TEXT,
    reference TEXT,
    details   TEXT NOT NULL
);

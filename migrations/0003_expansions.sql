-- Which rules expanded each version's forms. A version with other rules, or none, is expanded again.
CREATE TABLE expansion (
    isa   TEXT PRIMARY KEY,
    rules TEXT NOT NULL
) WITHOUT ROWID;

-- What a version was read from, so that later rules can read it again. Format 2 kept no such thing.
CREATE TABLE basis (
    isa  TEXT PRIMARY KEY,
    page BLOB -- gzipped; NULL for a copy of the built-in manual
);

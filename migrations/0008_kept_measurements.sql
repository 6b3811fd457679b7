-- The run in which a GPU gave wrong results with a form's layouts.
ALTER TABLE fragment_set ADD COLUMN failed_run_id INTEGER;

-- Measurements that no stored candidate has a place for. They count again when one does.
CREATE TABLE set_aside (
    isa            TEXT NOT NULL,
    id             INTEGER NOT NULL,
    spelling       TEXT NOT NULL,
    signature_id   INTEGER NOT NULL,
    verdict_id     INTEGER,
    lowerings_id   INTEGER,
    proof_id       INTEGER,
    timings_id     INTEGER,
    layout_run_id  INTEGER,
    layouts_hash   TEXT,
    layouts_passed INTEGER,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

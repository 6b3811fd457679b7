CREATE TABLE timing_set (
    isa TEXT NOT NULL,
    id  INTEGER NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

-- What a form costs on one chip. A figure that could not be measured is NULL.
CREATE TABLE timing (
    isa        TEXT NOT NULL,
    owner      INTEGER NOT NULL,
    target     TEXT NOT NULL,
    latency    REAL,
    throughput REAL,
    operations REAL,
    memory     TEXT,
    run_id     INTEGER NOT NULL,
    PRIMARY KEY (isa, owner, target)
) WITHOUT ROWID;

ALTER TABLE form_group ADD COLUMN timings_id INTEGER;

CREATE VIEW timings AS
SELECT c.isa, c.spelling, c.shape, t.target, t.latency, t.throughput, t.operations, t.memory, r.device, r.driver, r.date
FROM _candidates c
CROSS JOIN timing t ON t.isa = c.isa AND t.owner = c.timings_id
CROSS JOIN gpu_run r ON r.isa = t.isa AND r.id = t.run_id
WHERE c.kind = 'form';

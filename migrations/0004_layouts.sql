-- A layout: the formulas that give the place of each thread's elements in a matrix.
CREATE TABLE fragment (
    isa            TEXT NOT NULL,
    id             INTEGER NOT NULL,
    name           TEXT NOT NULL,
    matrices       INTEGER NOT NULL,
    row_count      INTEGER NOT NULL,
    column_count   INTEGER NOT NULL,
    threads        INTEGER NOT NULL,
    elements       INTEGER NOT NULL,
    bits           INTEGER NOT NULL,
    matrix_formula TEXT NOT NULL,
    row_formula    TEXT NOT NULL,
    column_formula TEXT NOT NULL,
    selectors      TEXT NOT NULL, -- JSON
    about          TEXT NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

-- The layouts of one form, and the checks that they have passed.
CREATE TABLE fragment_set (
    isa         TEXT NOT NULL,
    id          INTEGER NOT NULL,
    evidence    TEXT NOT NULL,
    equals_cute INTEGER NOT NULL,
    run_id      INTEGER,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE fragment_operand (
    isa         TEXT NOT NULL,
    owner       INTEGER NOT NULL,
    operand     TEXT NOT NULL,
    fragment_id INTEGER NOT NULL,
    PRIMARY KEY (isa, owner, operand)
) WITHOUT ROWID;

ALTER TABLE form_group ADD COLUMN fragments_id INTEGER;

CREATE VIEW layouts AS
SELECT c.isa, c.spelling, c.shape, o.operand, f.name, f.matrices, f.row_count, f.column_count, f.threads, f.elements,
       f.bits, f.matrix_formula, f.row_formula, f.column_formula, f.selectors, s.evidence, s.equals_cute, r.device
FROM _candidates c
CROSS JOIN fragment_set s ON s.isa = c.isa AND s.id = c.fragments_id
CROSS JOIN fragment_operand o ON o.isa = s.isa AND o.owner = s.id
CROSS JOIN fragment f ON f.isa = o.isa AND f.id = o.fragment_id
LEFT JOIN gpu_run r ON r.isa = s.isa AND r.id = s.run_id
WHERE c.kind = 'form';

-- The tables are ptxgen's own, and may change in any release. The views are the public interface.
-- Every table starts with the ISA version that its row belongs to.

PRAGMA application_id = 1886681191; -- "ptxg"

CREATE TABLE manual (
    isa    TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    url    TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE isa_release (
    isa      TEXT NOT NULL REFERENCES manual,
    position INTEGER NOT NULL,
    version  TEXT NOT NULL,
    PRIMARY KEY (isa, position)
) WITHOUT ROWID;

CREATE TABLE cuda_release (
    isa      TEXT NOT NULL,
    owner    INTEGER NOT NULL,
    position INTEGER NOT NULL,
    version  TEXT NOT NULL,
    PRIMARY KEY (isa, owner, position),
    FOREIGN KEY (isa, owner) REFERENCES isa_release
) WITHOUT ROWID;

CREATE TABLE target (
    isa           TEXT NOT NULL REFERENCES manual,
    target        TEXT NOT NULL,
    position      INTEGER NOT NULL,
    family        TEXT NOT NULL,
    since         TEXT NOT NULL,
    renamed_to    TEXT,
    renamed_since TEXT,
    PRIMARY KEY (isa, target)
) WITHOUT ROWID;

CREATE TABLE target_base (
    isa    TEXT NOT NULL,
    target TEXT NOT NULL,
    base   TEXT NOT NULL,
    PRIMARY KEY (isa, target, base),
    FOREIGN KEY (isa, target) REFERENCES target,
    FOREIGN KEY (isa, base) REFERENCES target
) WITHOUT ROWID;

CREATE TABLE section (
    isa        TEXT NOT NULL REFERENCES manual,
    id         INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    anchor     TEXT NOT NULL,
    number     TEXT NOT NULL,
    category   TEXT NOT NULL,
    names      TEXT NOT NULL, -- JSON
    deprecated INTEGER NOT NULL,
    summary    TEXT,
    clauses    TEXT NOT NULL, -- JSON
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE rule (
    isa      TEXT NOT NULL,
    owner    INTEGER NOT NULL,
    position INTEGER NOT NULL,
    line     INTEGER NOT NULL,
    syntax   TEXT NOT NULL,
    grid     TEXT NOT NULL, -- JSON
    operands TEXT NOT NULL, -- JSON
    PRIMARY KEY (isa, owner, position),
    FOREIGN KEY (isa, owner) REFERENCES section
) WITHOUT ROWID;

CREATE TABLE operand (
    isa       TEXT NOT NULL REFERENCES manual,
    id        INTEGER NOT NULL,
    name      TEXT NOT NULL,
    direction TEXT NOT NULL,
    type      TEXT NOT NULL,
    bits      INTEGER NOT NULL,
    count     INTEGER NOT NULL,
    vector    INTEGER NOT NULL,
    space     TEXT,
    immediate TEXT NOT NULL,
    range     TEXT,
    sink      TEXT NOT NULL,
    negation  TEXT,
    selector  TEXT, -- JSON
    symbol    TEXT,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE signature (
    isa    TEXT NOT NULL REFERENCES manual,
    id     INTEGER NOT NULL,
    layout TEXT NOT NULL,
    shape  TEXT NOT NULL,
    names  TEXT NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE signature_operand (
    isa        TEXT NOT NULL,
    owner      INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    operand_id INTEGER NOT NULL,
    PRIMARY KEY (isa, owner, position),
    FOREIGN KEY (isa, owner) REFERENCES signature,
    FOREIGN KEY (isa, operand_id) REFERENCES operand
) WITHOUT ROWID;

CREATE TABLE contract (
    isa          TEXT NOT NULL REFERENCES manual,
    id           INTEGER NOT NULL,
    reads        INTEGER NOT NULL,
    writes       INTEGER NOT NULL,
    effects      INTEGER NOT NULL,
    convergent   INTEGER NOT NULL,
    asynchronous INTEGER NOT NULL,
    diverges     INTEGER NOT NULL,
    carry_in     INTEGER NOT NULL,
    carry_out    INTEGER NOT NULL,
    reviewed     INTEGER NOT NULL,
    safety       TEXT NOT NULL, -- JSON
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE floor_set (
    isa TEXT NOT NULL REFERENCES manual,
    id  INTEGER NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

-- A version is held as major * 1000 + minor, so that it compares. The target is no foreign key, because a verdict
-- that an older manual took over also speaks of targets that this manual lacks.
CREATE TABLE floor (
    isa         TEXT NOT NULL,
    owner       INTEGER NOT NULL,
    target      TEXT NOT NULL,
    min_number  INTEGER NOT NULL,
    max_number  INTEGER,
    min_version TEXT AS ((min_number / 1000) || '.' || (min_number % 1000)),
    max_version TEXT AS ((max_number / 1000) || '.' || (max_number % 1000)),
    PRIMARY KEY (isa, owner, target),
    FOREIGN KEY (isa, owner) REFERENCES floor_set
) WITHOUT ROWID;

CREATE TABLE assembler (
    isa         TEXT NOT NULL REFERENCES manual,
    id          INTEGER NOT NULL,
    "release"   TEXT NOT NULL,
    max_version TEXT NOT NULL,
    targets     TEXT NOT NULL, -- JSON
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE verdict (
    isa          TEXT NOT NULL,
    id           INTEGER NOT NULL,
    assembler_id INTEGER NOT NULL,
    floors_id    INTEGER NOT NULL,
    assembles    INTEGER NOT NULL,
    message      TEXT,
    PRIMARY KEY (isa, id),
    FOREIGN KEY (isa, assembler_id) REFERENCES assembler,
    FOREIGN KEY (isa, floors_id) REFERENCES floor_set
) WITHOUT ROWID;

CREATE TABLE lowering_set (
    isa TEXT NOT NULL REFERENCES manual,
    id  INTEGER NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE target_set (
    isa TEXT NOT NULL REFERENCES manual,
    id  INTEGER NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE target_member (
    isa    TEXT NOT NULL,
    owner  INTEGER NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (isa, owner, target),
    FOREIGN KEY (isa, owner) REFERENCES target_set
) WITHOUT ROWID;

-- One row for all the targets that agree.
CREATE TABLE lowering (
    isa        TEXT NOT NULL,
    owner      INTEGER NOT NULL,
    targets_id INTEGER NOT NULL,
    class      TEXT NOT NULL,
    count      INTEGER NOT NULL,
    slow_path  INTEGER NOT NULL,
    opcodes    TEXT NOT NULL, -- JSON
    PRIMARY KEY (isa, owner, targets_id),
    FOREIGN KEY (isa, targets_id) REFERENCES target_set,
    FOREIGN KEY (isa, owner) REFERENCES lowering_set

) WITHOUT ROWID;

CREATE TABLE gpu_run (
    isa    TEXT NOT NULL REFERENCES manual,
    id     INTEGER NOT NULL,
    date   TEXT NOT NULL,
    device TEXT NOT NULL,
    driver TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (isa, id)
) WITHOUT ROWID;

CREATE TABLE proof (
    isa      TEXT NOT NULL,
    id       INTEGER NOT NULL,
    run_id   INTEGER NOT NULL,
    outcome  TEXT NOT NULL,
    reason   TEXT,
    binding  TEXT NOT NULL,
    outdated INTEGER NOT NULL,
    PRIMARY KEY (isa, id),
    FOREIGN KEY (isa, run_id) REFERENCES gpu_run
) WITHOUT ROWID;

-- All that some candidates share, which is everything but their spellings.
CREATE TABLE form_group (
    isa           TEXT NOT NULL,
    id            INTEGER NOT NULL,
    kind          TEXT NOT NULL CHECK (kind IN ('form', 'special-register', 'refusal')),
    opcode        TEXT NOT NULL,
    section_id    INTEGER NOT NULL,
    rule          INTEGER NOT NULL,
    signature_id  INTEGER NOT NULL,
    contract_id   INTEGER NOT NULL,
    disposition   TEXT NOT NULL,
    reason        TEXT,
    evidence      TEXT NOT NULL,
    documented_id INTEGER NOT NULL,
    verdict_id    INTEGER,
    floors_id     INTEGER NOT NULL,
    lowerings_id  INTEGER,
    proof_id      INTEGER,
    size          INTEGER NOT NULL, -- its number of candidates, which answers most counts
    PRIMARY KEY (isa, id),
    FOREIGN KEY (isa, section_id, rule) REFERENCES rule,
    FOREIGN KEY (isa, signature_id) REFERENCES signature,
    FOREIGN KEY (isa, contract_id) REFERENCES contract,
    FOREIGN KEY (isa, documented_id) REFERENCES floor_set,
    FOREIGN KEY (isa, verdict_id) REFERENCES verdict,
    FOREIGN KEY (isa, floors_id) REFERENCES floor_set,
    FOREIGN KEY (isa, lowerings_id) REFERENCES lowering_set,
    FOREIGN KEY (isa, proof_id) REFERENCES proof
) WITHOUT ROWID;

-- Kept in the order of the spellings, so that an opcode or a prefix is one run of rows.
CREATE TABLE candidate (
    isa        TEXT NOT NULL,
    spelling   TEXT NOT NULL,
    group_id   INTEGER NOT NULL,
    parts_hash INTEGER NOT NULL, -- the same for every order of the qualifiers
    alone      INTEGER NOT NULL, -- whether no other candidate has this spelling
    PRIMARY KEY (isa, spelling, group_id),
    FOREIGN KEY (isa, group_id) REFERENCES form_group
) WITHOUT ROWID;

CREATE INDEX candidate_by_parts ON candidate (isa, parts_hash);

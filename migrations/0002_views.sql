-- The public interface, described in docs/schema.md. CROSS JOIN fixes the order of a join, so that a condition on
-- the spelling is a search and not a scan.

CREATE VIEW manuals AS SELECT isa, origin, sha256, url FROM manual;

CREATE VIEW versions AS
SELECT r.isa, r.version,
       CAST(r.version AS INTEGER) * 1000 + CAST(substr(r.version, instr(r.version, '.') + 1) AS INTEGER) AS number,
       (SELECT c.version FROM cuda_release c WHERE c.isa = r.isa AND c.owner >= r.position
        ORDER BY c.owner, c.position LIMIT 1) AS cuda
FROM isa_release r;

CREATE VIEW targets AS
SELECT t.isa, t.target, t.position, t.family, t.since AS min_version,
       (SELECT v.cuda FROM versions v WHERE v.isa = t.isa AND v.version = t.since) AS cuda,
       t.renamed_to, t.renamed_since
FROM target t;

CREATE VIEW target_inherits AS SELECT isa, target, base FROM target_base;

CREATE VIEW sections AS
SELECT s.isa, s.kind, s.anchor, s.number, s.category,
       (SELECT group_concat(value, ', ') FROM json_each(s.names)) AS name,
       s.deprecated, s.summary, m.url || '#' || s.anchor AS link
FROM manual m CROSS JOIN section s ON s.isa = m.isa;

CREATE VIEW instructions AS
SELECT isa, anchor, number, category, name, deprecated, summary, link FROM sections WHERE kind = 'instruction';

CREATE VIEW special_registers AS
SELECT isa, anchor, number, category, name, deprecated, summary, link FROM sections WHERE kind = 'special-register';

CREATE VIEW directives AS
SELECT isa, anchor, number, category, name, deprecated, summary, link FROM sections WHERE kind = 'directive';

CREATE VIEW rules AS
SELECT s.isa, s.anchor AS instruction, r.position AS rule, r.line, r.syntax
FROM section s CROSS JOIN rule r ON r.isa = s.isa AND r.owner = s.id
WHERE s.kind = 'instruction';

CREATE VIEW grids AS
SELECT s.isa, s.anchor AS instruction, r.position AS rule, slot.key AS slot, slot.value ->> 'name' AS name, choice.value
FROM section s
CROSS JOIN rule r ON r.isa = s.isa AND r.owner = s.id
CROSS JOIN json_each(r.grid) slot
CROSS JOIN json_each(slot.value, '$.values') choice
WHERE s.kind = 'instruction';

-- Not public: what the views below have in common.
CREATE VIEW _candidates AS
SELECT c.spelling, c.alone, g.*, p.shape, p.names, s.anchor, s.category
FROM manual m
CROSS JOIN candidate c ON c.isa = m.isa
CROSS JOIN form_group g ON g.isa = c.isa AND g.id = c.group_id
LEFT JOIN signature p ON p.isa = g.isa AND p.id = g.signature_id
LEFT JOIN section s ON s.isa = g.isa AND s.id = g.section_id;

CREATE VIEW forms AS
SELECT c.isa, c.spelling, c.shape, c.opcode, c.names AS operands, c.anchor AS instruction, c.rule, c.category,
       c.disposition, c.reason, c.evidence
FROM _candidates c WHERE c.kind = 'form';

CREATE VIEW operands AS
SELECT c.isa, c.spelling, c.shape, l.position, o.name, o.direction, o.type, o.bits, o.count, o.vector, o.space,
       o.immediate, o.range, o.sink, o.negation, o.selector, o.symbol
FROM _candidates c
CROSS JOIN signature_operand l ON l.isa = c.isa AND l.owner = c.signature_id
CROSS JOIN operand o ON o.isa = l.isa AND o.id = l.operand_id
WHERE c.kind = 'form';

CREATE VIEW contracts AS
SELECT c.isa, c.spelling, c.shape, k.reads, k.writes, k.effects, k.convergent, k.asynchronous, k.diverges,
       k.carry_in, k.carry_out, k.safety = '[]' AS safe, k.reviewed
FROM _candidates c CROSS JOIN contract k ON k.isa = c.isa AND k.id = c.contract_id
WHERE c.kind = 'form';

CREATE VIEW floors AS
SELECT c.isa, c.spelling, c.shape, f.target, f.min_version, f.max_version
FROM _candidates c CROSS JOIN floor f ON f.isa = c.isa AND f.owner = c.floors_id
WHERE c.kind = 'form';

CREATE VIEW documented_floors AS
SELECT c.isa, c.spelling, c.shape, f.target, f.min_version, f.max_version
FROM _candidates c CROSS JOIN floor f ON f.isa = c.isa AND f.owner = c.documented_id
WHERE c.kind = 'form';

-- Not public: a row for each form and target.
CREATE VIEW _support AS
SELECT c.isa, c.spelling, c.group_id, c.alone, f.target, f.min_number, f.max_number, f.min_version, f.max_version
FROM manual m
CROSS JOIN candidate c ON c.isa = m.isa
CROSS JOIN form_group g ON g.isa = c.isa AND g.id = c.group_id
CROSS JOIN floor f ON f.isa = g.isa AND f.owner = g.floors_id
WHERE g.kind = 'form';

-- A spelling's row is that of its earliest form. GROUP BY would sort millions of rows before it gave the first.
CREATE VIEW form_support AS
SELECT s.isa, s.spelling, s.target, s.min_version,
       CAST(CASE WHEN s.alone OR s.max_number IS NULL THEN s.max_version ELSE (
           SELECT o.max_version FROM _support o
           WHERE o.isa = s.isa AND o.spelling = s.spelling AND o.target = s.target
           ORDER BY o.max_number DESC NULLS FIRST LIMIT 1
       ) END AS TEXT) AS max_version
FROM _support s
WHERE s.alone OR NOT EXISTS (
    SELECT 1 FROM _support o
    WHERE o.isa = s.isa AND o.spelling = s.spelling AND o.target = s.target
      AND (o.min_number, o.group_id) < (s.min_number, s.group_id)
);

CREATE VIEW special_register_support AS
SELECT c.isa, c.spelling, c.anchor, f.target, f.min_version, f.max_version
FROM _candidates c CROSS JOIN floor f ON f.isa = c.isa AND f.owner = c.floors_id
WHERE c.kind = 'special-register' AND c.spelling >= '%' AND c.spelling < '&';

CREATE VIEW refusals AS
SELECT c.isa, c.spelling, c.shape, c.anchor AS instruction, c.rule, a."release" AS ptxas, v.message
FROM _candidates c
CROSS JOIN verdict v ON v.isa = c.isa AND v.id = c.verdict_id
CROSS JOIN assembler a ON a.isa = v.isa AND a.id = v.assembler_id
WHERE c.kind = 'refusal';

CREATE VIEW lowerings AS
SELECT c.isa, c.spelling, c.shape, m.target, l.class, l.count,
       (SELECT group_concat(value, ' ') FROM json_each(l.opcodes)) AS opcodes, l.slow_path
FROM _candidates c CROSS JOIN lowering l ON l.isa = c.isa AND l.owner = c.lowerings_id
CROSS JOIN target_member m ON m.isa = l.isa AND m.owner = l.targets_id

WHERE c.kind = 'form';

CREATE VIEW gpu_results AS
SELECT c.isa, c.spelling, c.shape, c.anchor AS instruction, p.outcome, p.reason, p.binding, p.outdated,
       r.date, r.device, r.driver, r.target
FROM _candidates c
CROSS JOIN proof p ON p.isa = c.isa AND p.id = c.proof_id
CROSS JOIN gpu_run r ON r.isa = p.isa AND r.id = p.run_id;

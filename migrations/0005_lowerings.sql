-- Release 0.1.0 measured lowerings with every operand in a register. The built-in ones replace those.
ALTER TABLE lowering ADD COLUMN outdated INTEGER NOT NULL DEFAULT 1;

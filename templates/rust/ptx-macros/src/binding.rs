//! How some forms are written in Rust: the same text as their named functions have, with holes.

/// The fields of a line of the table.
pub struct Binding {
    /// What its function's name has after the spelling.
    pub words: Vec<&'static str>,
    pub is_unsafe: bool,
    /// The selector of the result, if it takes one.
    pub mask: Option<Slot>,
    /// What the caller gives, in order.
    pub slots: Vec<Slot>,
    pub generics: &'static str,
    pub parameters: &'static str,
    pub result_type: &'static str,
    /// Statements, with the holes `$spelling`, `$guard` and `$end` around the statement, and `$operands`.
    pub run: &'static str,
    pub result: &'static str,
}

/// An operand, written as its kind, its name, its place in the `asm!` string and what it takes besides a value.
pub struct Slot {
    /// `value`, `address` (which takes an offset), `constant` or `result`.
    pub kind: &'static str,
    pub name: &'static str,
    pub place: &'static str,
    pub takes_minus: bool,
    pub needs_selector: bool,
    /// `[0-7]` stands for one digit of that range.
    pub selectors: Vec<&'static str>,
}

impl Binding {
    pub fn read(line: &'static str) -> Option<Self> {
        let fields: Vec<_> = line.split('\t').collect();
        let [
            words,
            safety,
            slots,
            generics,
            parameters,
            result_type,
            result,
            run,
        ] = fields[..]
        else {
            return None;
        };
        let mut slots: Vec<_> = slots.split(',').filter_map(Slot::read).collect();
        let mask = slots
            .iter()
            .position(|slot| slot.kind == "result")
            .map(|index| slots.remove(index));
        let words = words.split_whitespace().collect();
        Some(Self {
            words,
            is_unsafe: safety == "unsafe",
            mask,
            slots,
            generics,
            parameters,
            result_type,
            run,
            result,
        })
    }

    /// How to call it: `ptx!("bar.sync +count", a, b)`.
    pub fn usage(&self, spelling: &str) -> String {
        let words: String = self.words.iter().map(|word| format!(" +{word}")).collect();
        let operands: String = self
            .slots
            .iter()
            .map(|slot| format!(", {}", slot.name))
            .collect();
        format!("ptx!(\"{spelling}{words}\"{operands})")
    }
}

impl Slot {
    fn read(text: &'static str) -> Option<Self> {
        let words: Vec<_> = text.split(' ').collect();
        let [kind, name, place, ref takes @ ..] = words[..] else {
            return None;
        };
        let selectors = takes
            .iter()
            .copied()
            .filter(|word| word.starts_with('.'))
            .collect();
        let (takes_minus, needs_selector) = (takes.contains(&"-"), takes.contains(&"required"));
        Some(Self {
            kind,
            name,
            place,
            takes_minus,
            needs_selector,
            selectors,
        })
    }

    pub fn takes(&self, selector: &str) -> bool {
        fn matches(pattern: &[u8], text: &[u8]) -> bool {
            match (pattern, text) {
                ([b'[', low, b'-', high, b']', pattern @ ..], [digit, text @ ..]) => {
                    (low..=high).contains(&digit) && matches(pattern, text)
                }
                ([expected, pattern @ ..], [found, text @ ..]) => {
                    expected == found && matches(pattern, text)
                }
                _ => pattern.is_empty() && text.is_empty(),
            }
        }
        self.selectors
            .iter()
            .any(|pattern| matches(pattern.as_bytes(), selector.as_bytes()))
    }
}

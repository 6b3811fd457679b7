//! From a descriptor's bits to the values of its fields, and back.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::{Choice, DescriptorError, DescriptorKind, Descriptors, Field, Value, parse_number};
use crate::{Manual, Target, Targets};

/// The target that a descriptor is for.
#[derive(Debug, Clone, Copy)]
pub struct Chip<'a> {
    /// `None` stands for any of `targets`.
    pub target: Option<Target>,
    pub targets: &'a Targets,
}

#[derive(Debug)]
pub struct Decoded {
    pub readings: Vec<Reading>,
    /// The reserved bits that are set.
    pub reserved: Vec<u32>,
    /// Why the descriptor is not valid.
    pub problems: Vec<String>,
}

/// One field of a descriptor.
#[derive(Debug)]
pub struct Reading {
    pub field: &'static Field,
    pub code: u64,
    /// `None` if the code stands for nothing.
    pub value: Option<(String, &'static Choice)>,
}

/// The value of each field, by its name.
type Settings<'a> = BTreeMap<&'a str, String>;

/// A kind with its fields, as one manual has them.
#[derive(Debug, Serialize)]
pub struct Described<'a> {
    #[serde(flatten)]
    pub kind: &'a DescriptorKind,
    pub fields: Vec<Field>,
}

impl Descriptors {
    /// The kinds that a manual has.
    pub fn described(&self, manual: &Manual) -> Vec<Described<'_>> {
        let kinds = self
            .kinds
            .iter()
            .filter(|kind| kind.since <= manual.version);
        kinds.map(|kind| kind.described(manual)).collect()
    }
}

impl DescriptorKind {
    /// The kind without the values that only a later manual's targets have.
    pub fn described(&self, manual: &Manual) -> Described<'_> {
        let any_chip = Chip {
            target: None,
            targets: &manual.targets,
        };
        let mut fields = self.fields().into_iter().cloned().collect_vec();
        for field in &mut fields {
            field.values.retain(|choice| choice.is_on(any_chip));
        }
        Described { kind: self, fields }
    }

    pub fn decode(&self, descriptor: u64, chip: Chip<'_>) -> Decoded {
        let fields = self.fields();
        let mut settings = Settings::new();
        for field in &fields {
            let first = field.meanings(field.code_in(descriptor)).next();
            settings.extend(first.map(|(text, _)| (field.name.as_str(), text)));
        }
        let read = |field: &'static Field| {
            let code = field.code_in(descriptor);
            let value = field
                .meanings(code)
                .min_by_key(|(_, choice)| choice.conflicts(&settings));
            Reading { field, code, value }
        };
        let readings = fields.into_iter().map(read).collect_vec();

        let stray = descriptor & self.reserved();
        let reserved = (0..self.bits)
            .filter(|bit| stray >> bit & 1 == 1)
            .collect_vec();
        let mut problems = readings
            .iter()
            .filter_map(|it| it.problem(&settings, chip))
            .collect_vec();
        match reserved[..] {
            [] => {}
            [bit] => problems.push(format!("bit {bit} is reserved, and must be 0")),
            _ => problems.push(format!(
                "bits {} are reserved, and must be 0",
                reserved.iter().join(", ")
            )),
        }
        Decoded {
            readings,
            reserved,
            problems,
        }
    }

    /// The descriptor with these values for some fields, and the defaults for the rest.
    pub fn encode(&self, given: &[(&str, &str)], chip: Chip<'_>) -> Result<u64, DescriptorError> {
        let fields = self.fields();
        let mut settings = Settings::new();
        for &(name, text) in given {
            let Some(field) = fields.iter().find(|field| field.name == name) else {
                let known = fields.iter().map(|field| &field.name).join(", ");
                let kind = &self.name;
                return Err(DescriptorError(format!(
                    "a `{kind}` descriptor has no field `{name}`; it has {known}"
                )));
            };
            let Some(value) = field.canonical(text) else {
                let choices = field.choices_in_words();
                return Err(DescriptorError(format!(
                    "`{name}` cannot be `{text}`; it takes {choices}"
                )));
            };
            settings.insert(&field.name, value);
        }
        let missing = fields
            .iter()
            .filter(|field| field.required && !settings.contains_key(field.name.as_str()));
        let missing = missing
            .map(|field| format!("{} ({})", field.name, field.choices_in_words()))
            .join(", ");
        if !missing.is_empty() {
            return Err(DescriptorError(format!(
                "these fields have no default, so give each a value: {missing}"
            )));
        }

        let mut descriptor = 0;
        for field in fields {
            let wanted = settings.get(field.name.as_str());
            let options = field.values.iter().filter_map(|choice| {
                let text = wanted.cloned().unwrap_or_else(|| choice.first_text());
                Some((field.code_of(choice, &text)?, text, choice))
            });
            let best = options
                .min_by_key(|(_, _, choice)| (choice.conflicts(&settings), !choice.is_on(chip)));
            if let Some((code, text, _)) = best {
                descriptor |= field.place(code);
                settings.insert(&field.name, text);
            }
        }
        let decoded = self.decode(descriptor, chip);
        let mut problems = decoded.problems;
        // One code can mean two values, as K does for a dense and a sparse A.
        for Reading { field, value, .. } in decoded.readings {
            let wanted = &settings[field.name.as_str()];
            if value.is_some_and(|(read, _)| read != *wanted) {
                let choices = field
                    .values
                    .iter()
                    .filter(|it| field.code_of(it, wanted).is_some());
                let needs = choices.filter_map(Choice::with_in_words).join(", or ");
                problems = vec![format!("{}={wanted} needs {needs}", field.name)];
            }
        }
        if problems.is_empty() {
            Ok(descriptor)
        } else {
            Err(DescriptorError(problems.join("; ")))
        }
    }
}

impl Reading {
    fn problem(&self, settings: &Settings<'_>, chip: Chip<'_>) -> Option<String> {
        let name = &self.field.name;
        let Some((text, choice)) = &self.value else {
            let (code, choices) = (self.code, self.field.choices_in_words());
            return Some(format!(
                "`{name}` has the code {code}, which stands for none of {choices}"
            ));
        };
        if choice.conflicts(settings) > 0 {
            let ways = self
                .field
                .meanings(self.code)
                .filter(|(other, _)| other == text);
            let needs = ways.filter_map(|(_, it)| it.with_in_words()).join(", or ");
            return Some(format!("{name}={text} needs {needs}"));
        }
        if choice.is_on(chip) {
            return None;
        }
        let target = match chip.target {
            Some(target) => target.to_string(),
            None => "any target of this ISA".to_owned(),
        };
        Some(format!(
            "{name}={text} is not valid on {target} ({})",
            choice.targets_in_words()?
        ))
    }
}

impl Field {
    /// What a code can stand for.
    fn meanings(&'static self, code: u64) -> impl Iterator<Item = (String, &'static Choice)> {
        self.values.iter().filter_map(move |choice| {
            let text = match &choice.value {
                Value::Named { name, .. } => name.clone(),
                Value::Numbers { .. } => (code * self.unit).to_string(),
            };
            (self.code_of(choice, &text) == Some(code)).then_some((text, choice))
        })
    }

    fn code_of(&self, choice: &Choice, text: &str) -> Option<u64> {
        match &choice.value {
            Value::Named { name, code } => (name == text).then_some(*code),
            Value::Numbers { range } => {
                let number = text
                    .parse::<u32>()
                    .ok()
                    .filter(|&it| range.contains(it.into()))?;
                Some(u64::from(number) / self.unit)
            }
        }
    }

    /// The value that a user means, as the data writes it.
    pub(super) fn canonical(&self, text: &str) -> Option<String> {
        let number = parse_number(text);
        let text = number.map_or(text.trim_start_matches('.').to_owned(), |it| it.to_string());
        let means = |name: &str| {
            let is_flag = matches!((name, number), ("false", Some(0)) | ("true", Some(1)));
            is_flag || name.eq_ignore_ascii_case(&text) || name.strip_suffix('B') == Some(&text)
        };
        self.values.iter().find_map(|choice| match &choice.value {
            Value::Named { name, .. } => means(name).then(|| name.clone()),
            Value::Numbers { .. } => self.code_of(choice, &text).map(|_| text.clone()),
        })
    }
}

impl Choice {
    fn first_text(&self) -> String {
        match &self.value {
            Value::Named { name, .. } => name.clone(),
            Value::Numbers { range } => range.first().to_string(),
        }
    }

    /// How many of the fields that have a value rule it out.
    fn conflicts(&self, settings: &Settings<'_>) -> usize {
        let conflicts = |(field, allowed): &(&String, &Vec<String>)| {
            settings
                .get(field.as_str())
                .is_some_and(|value| !allowed.contains(value))
        };
        self.with.iter().filter(conflicts).count()
    }

    pub(super) fn is_on(&self, Chip { target, targets }: Chip<'_>) -> bool {
        let Some(target) = target else {
            return self.only.is_empty() || self.only.iter().any(|&it| targets.get(it).is_some());
        };
        let is_among = |bases: &[Target]| bases.iter().any(|&base| targets.includes(target, base));
        (self.only.is_empty() || is_among(&self.only)) && !is_among(&self.never)
    }
}

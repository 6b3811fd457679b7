//! The forms that the subject of a sentence speaks of.
//!
//! From the loosest to the tightest: links such as "with" join lists that must all hold; commas and
//! "and" part a list's alternatives; what stands side by side must all hold; `/` parts
//! alternatives.

use ptxgen_isa_model::{Section, Vocabulary};
use ptxgen_isa_rules::curated::{Curation, Entry, Phrase};

use super::condition::Condition;
use super::span::Names;
use super::token::{Cursor, Token, tokens};

const LINKS: [&str; 5] = [
    "to or from",
    "corresponding to",
    "used|combined with",
    "in combination with",
    "with|on|for|in|when|using",
];

const PREAMBLES: [&str; 3] = ["support for|of", "use of", "support"];

/// Words that say what kind of thing the code beside them is. A plural is also one.
const NOUNS: [&str; 27] = [
    "argument",
    "attribute",
    "directive",
    "explicit",
    "format",
    "geometry",
    "instruction",
    "mode",
    "modifier",
    "new",
    "operand",
    "operation",
    "optional",
    "qualifier",
    "query",
    "queries",
    "reduction",
    "rounding",
    "scope",
    "semantic",
    "shape",
    "space",
    "state",
    "sub-qualifier",
    "type",
    "value",
    "variant",
];

/// Words that add nothing to a type beside them, but would narrow anything else.
const TYPE_WORDS: [&str; 9] = [
    "alternate",
    "floating",
    "point",
    "floating-point",
    "integer",
    "packed",
    "single-bit",
    "source",
    "sub-byte",
];

/// Bounds the recursion over parentheses.
const MAX_DEPTH: usize = 8;

pub(super) struct Subjects<'a> {
    names: Names<'a>,
    /// The longest first.
    phrases: Vec<(Vec<Token>, &'a Entry<Phrase>)>,
}

/// What stands side by side in a list.
#[derive(Default)]
struct Item<'t> {
    parts: Vec<Condition>,
    words: Vec<&'t str>,
}

impl<'a> Subjects<'a> {
    pub fn new(section: &'a Section, curation: &Curation<'a>, vocabulary: &'a Vocabulary) -> Self {
        let phrases = curation
            .all(|block| &block.phrases)
            .into_iter()
            .map(|phrase| (tokens(&phrase.text), phrase));
        let mut phrases: Vec<_> = phrases.filter(|(words, _)| !words.is_empty()).collect();
        phrases.sort_by_key(|(words, _)| std::cmp::Reverse(words.len()));
        Self {
            names: Names::new(section, vocabulary),
            phrases,
        }
    }

    /// Whether a sentence has a phrase that is curated as speaking of nothing that can be written.
    pub fn dismisses(&self, sentence: &[Token]) -> bool {
        let mut void = self
            .phrases
            .iter()
            .filter(|(_, phrase)| Condition::of(&phrase.means) == Condition::NEVER);
        let found =
            void.find(|(words, _)| sentence.windows(words.len()).any(|window| window == words));
        let Some((_, phrase)) = found else {
            return false;
        };
        phrase.used();
        true
    }

    /// The qualifiers read since the last call that none of the section's rules has.
    pub fn take_strangers(&self) -> impl Iterator<Item = String> + use<> {
        self.names.strangers.take().into_iter()
    }

    /// No words at all speak of every form.
    pub fn read(&self, subject: &[Token]) -> Result<Condition, String> {
        let mut cursor = Cursor(subject);
        let condition = self.linked(&mut cursor, 0)?;
        if cursor.is_empty() {
            Ok(condition)
        } else {
            Err(cursor.expected("a qualifier or a curated phrase"))
        }
    }

    fn linked(&self, cursor: &mut Cursor<'_>, depth: usize) -> Result<Condition, String> {
        let mut lists = Vec::from_iter(self.list(cursor, depth)?);
        loop {
            let negated = cursor.eat("without") || cursor.eat("other than");
            if !negated && !LINKS.iter().any(|link| cursor.eat(link)) {
                return Ok(Condition::all(lists));
            }
            let list = self
                .list(cursor, depth)?
                .ok_or_else(|| cursor.expected("a qualifier or a curated phrase"))?;
            lists.push(if negated { list.negated() } else { list });
        }
    }

    fn list(&self, cursor: &mut Cursor<'_>, depth: usize) -> Result<Option<Condition>, String> {
        let mut alternatives = Vec::new();
        loop {
            let item = self.item(cursor, depth)?;
            alternatives.extend(self.meaning(item)?);
            if !cursor.eat(",|and|or") {
                return Ok((!alternatives.is_empty()).then(|| Condition::any(alternatives)));
            }
        }
    }

    fn item<'t>(&self, cursor: &mut Cursor<'t>, depth: usize) -> Result<Item<'t>, String> {
        let mut item = Item::default();
        loop {
            if let Some(first) = self.atom(cursor, depth)? {
                let mut alternatives = vec![first];
                while cursor.eat("/") {
                    alternatives.push(
                        self.atom(cursor, depth)?
                            .ok_or_else(|| cursor.expected("a qualifier"))?,
                    );
                }
                item.parts.push(Condition::any(alternatives));
            } else if cursor.eat("as") {
                // "`.ue8m0` as `.stype`" only says where the qualifier stands.
                cursor.take(|token| match token {
                    Token::Code(code) if self.names.is_slots(code) => Some(()),
                    _ => None,
                });
            } else if let Some(word) = cursor.take(describing_word) {
                item.words.push(word);
            } else if !PREAMBLES.iter().any(|preamble| cursor.eat(preamble)) {
                return Ok(item);
            }
        }
    }

    fn meaning(&self, Item { parts, words }: Item<'_>) -> Result<Option<Condition>, String> {
        let unknown = || format!("\"{}\" is no curated phrase", words.join(" "));
        if parts.is_empty() {
            return match words[..] {
                [] => Ok(None),
                ["instruction" | "directive"] => Ok(Some(Condition::ALWAYS)),
                [slot, "qualifier" | "qualifiers"] => {
                    self.names.slot(slot).map(Some).ok_or_else(unknown)
                }
                _ => Err(unknown()),
            };
        }
        let (condition, vocabulary) = (Condition::all(parts), self.names.vocabulary);
        if words.iter().any(|word| TYPE_WORDS.contains(word))
            && !condition.mentions(&|name| vocabulary.is_type(name))
        {
            return Err(unknown());
        }
        let first = |name: &str| match vocabulary.space(name) {
            Some(space) => Some(Condition::Term(format!("space == {space}"))),
            None => vocabulary
                .is_type(name)
                .then(|| Condition::Term(format!("type1 == {name}"))),
        };
        Ok(Some(if words.contains(&"destination") {
            condition.replacing(&first)
        } else {
            condition
        }))
    }

    /// A phrase, a code span, a range, a size, or a list in brackets.
    fn atom(&self, cursor: &mut Cursor<'_>, depth: usize) -> Result<Option<Condition>, String> {
        if let Some((words, phrase)) = self
            .phrases
            .iter()
            .find(|(words, _)| cursor.0.starts_with(words))
        {
            cursor.0 = &cursor.0[words.len()..];
            return Ok(Some(Condition::of(&phrase.used().means)));
        }
        if depth < MAX_DEPTH && cursor.eat("(|{") {
            let inner = self.linked(cursor, depth + 1)?;
            return if cursor.eat(")|}") {
                Ok(Some(inner))
            } else {
                Err(cursor.expected("a closing bracket"))
            };
        }
        let mut range = *cursor;
        range.eat("from");
        if let [Token::Code(first), to, Token::Code(last), rest @ ..] = range.0
            && to.is_any(&["…", "to", "through"])
        {
            cursor.0 = rest;
            return self
                .names
                .range(first, last)
                .map(Some)
                .ok_or(format!("`{first}` to `{last}` is no range"));
        }
        let atom = cursor.take(|token| match token {
            Token::Code(code) => Some(self.names.span(code)),
            Token::Word(word) if describing_word(token).is_none() => self.bare_word(word).map(Ok),
            _ => None,
        });
        atom.transpose()
    }

    fn bare_word(&self, word: &str) -> Option<Condition> {
        match word
            .strip_suffix("-bit")
            .and_then(|bits| bits.parse::<u16>().ok())
        {
            Some(bits) => Some(Condition::Term(format!("type && bits(type) == {bits}"))),
            None if word.ends_with("type") && self.names.is_slots(word) => Some(Condition::ALWAYS),
            None => self.names.opcode(word),
        }
    }
}

fn describing_word(token: &Token) -> Option<&str> {
    let Token::Word(word) = token else {
        return None;
    };
    let is_noun = [word.as_str(), word.trim_end_matches('s')]
        .iter()
        .any(|word| NOUNS.contains(word));
    (is_noun || word == "destination" || TYPE_WORDS.contains(&word.as_str())).then_some(word)
}

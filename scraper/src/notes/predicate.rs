//! What one sentence says of its subject.

use ptxgen_isa_model::{Target, Version};

use super::condition::Condition;
use super::reach::{Grammar, ListedTarget, Proviso, TargetList};
use super::token::{Cursor, Token};

/// Verbs of sentences that name a version or a target, yet set no floor.
const REMARKS: &str =
    "advised|recommended|optimized|defaults|clarified|redefined|renamed|declared|ignored";

const VERBS: [&str; 5] = [
    "introduced|added|deprecated|removed|require|requires|required",
    "supported|available on|in|from|for|since|starting",
    "not supported",
    "no longer supported",
    REMARKS,
];

#[derive(Debug)]
pub(super) enum Predicate {
    Introduced {
        version: Version,
        on: Vec<Target>,
    },
    Removed {
        version: Version,
        on: Option<Target>,
    },
    Targets(TargetList),
    Deprecated(Version),
    NoEffect,
}

#[derive(Debug)]
pub(super) struct Sentence {
    pub subject: Condition,
    /// Empty for a remark.
    pub predicates: Vec<Predicate>,
}

impl Sentence {
    const REMARK: Self = Self {
        subject: Condition::NEVER,
        predicates: Vec::new(),
    };
}

/// Whether a sentence must be understood, or else reported.
pub(super) fn states_floor(sentence: &[Token]) -> bool {
    let mut cursor = Cursor(sentence);
    cursor.until(|rest| {
        let announces =
            rest.sees("supported on following") || rest.sees("require|requires :|following");
        announces || rest.sees("introduced") || rest.0.first().is_some_and(Token::is_floor)
    });
    !cursor.is_empty() || without_effect(sentence).is_some()
}

/// The subject of "X has no effect".
fn without_effect(sentence: &[Token]) -> Option<&[Token]> {
    let mut cursor = Cursor(sentence);
    let subject = cursor.until(|rest| rest.sees("has|have no effect"));
    (cursor.eat("has|have no effect") && cursor.is_empty()).then_some(subject)
}

impl Grammar<'_> {
    pub fn sentence(self, sentence: &[Token]) -> Result<Sentence, String> {
        let mut cursor = Cursor(sentence);
        if let Some(sentence) = self.only_on_generation(cursor) {
            return sentence;
        }
        if let Some(subject) = without_effect(sentence) {
            return Ok(Sentence {
                subject: self.subjects.read(subject)?,
                predicates: vec![Predicate::NoEffect],
            });
        }
        let mut opening = cursor;
        let since = if opening.eat("in|for|from") {
            opening.version()
        } else {
            None
        };
        if since.is_some() {
            cursor = opening;
        }
        let mut subject = cursor.until(|rest| VERBS.iter().any(|verb| rest.sees(verb)));
        if cursor.is_empty() {
            // Some sentences lack the word "requires".
            cursor = Cursor(subject);
            subject = cursor.until(|mut rest| rest.target().is_some());
            if since.is_some() || subject.is_empty() || cursor.is_empty() {
                return Err("it has no verb that is known".to_owned());
            }
            let predicates = vec![Predicate::Targets(self.target_list(&mut cursor)?)];
            return Ok(Sentence {
                subject: self.subjects.read(subject)?,
                predicates,
            });
        }
        if cursor.sees(REMARKS) || cursor.sees("supported|available on|for all") {
            return Ok(Sentence::REMARK);
        }
        if cursor.eat("required") {
            return self.required(subject, since, cursor);
        }
        if since.is_some() {
            return Err(cursor.expected("\"is required\""));
        }
        let (subject, on) = self.for_targets(subject)?;
        let predicates = self.predicates(&mut cursor, on)?;
        if predicates.is_empty() {
            return Ok(Sentence::REMARK);
        }
        Ok(Sentence {
            subject: self.subjects.read(subject)?,
            predicates,
        })
    }

    fn predicates(
        self,
        cursor: &mut Cursor<'_>,
        mut on: Option<Vec<Target>>,
    ) -> Result<Vec<Predicate>, String> {
        let mut predicates = Vec::new();
        while !cursor.is_empty() {
            if cursor.eat("deprecated") {
                let mut details = Cursor(cursor.until(|rest| rest.sees("removed")));
                details.until(|mut rest| rest.version().is_some());
                predicates.extend(details.version().map(Predicate::Deprecated));
            } else if cursor.eat("removed")
                || cursor.eat("not supported")
                || cursor.eat("no longer supported")
            {
                predicates.push(self.removed(cursor)?);
            } else if let Some(version) = introduced(cursor) {
                let (rest, after) = self.for_targets(cursor.until(|rest| rest.sees("and|,")))?;
                if !rest.is_empty() && !is_history(Cursor(rest)) {
                    return Err(Cursor(rest).expected("the end of the sentence"));
                }
                predicates.push(Predicate::Introduced {
                    version,
                    on: on.take().or(after).unwrap_or_default(),
                });
            } else if cursor.eat("require|requires") || cursor.eat("supported|available on|for") {
                predicates.push(Predicate::Targets(self.target_list(cursor)?));
                break;
            } else if is_history(*cursor) {
                break;
            } else {
                return Err(cursor.expected("a version or a target"));
            }
            while cursor.eat("and|,") {}
        }
        if on.is_some() {
            return Err("its subject names targets, but it gives them no version".to_owned());
        }
        Ok(predicates)
    }

    /// Parts "`cvt.e4m3x2` for sm_89" into the words before and the targets.
    fn for_targets(self, words: &[Token]) -> Result<(&[Token], Option<Vec<Target>>), String> {
        let mut cursor = Cursor(words);
        let before = cursor.until(|mut rest| rest.eat("for|on") && rest.target().is_some());
        if !cursor.eat("for|on") {
            return Ok((before, None));
        }
        let (base, later) = self.target(&mut cursor)?;
        let meant =
            |&target: &Target| target == base || later && self.targets.includes(target, base);
        let targets = self
            .targets
            .iter()
            .map(|info| info.target)
            .filter(meant)
            .collect();
        if cursor.is_empty() {
            Ok((before, Some(targets)))
        } else {
            Err(cursor.expected("a verb"))
        }
    }

    /// The target of "for sm_70 or higher", if such words come next.
    fn optional_target(self, cursor: &mut Cursor<'_>) -> Result<Option<Target>, String> {
        if !cursor.eat("for|on") {
            return Ok(None);
        }
        let (target, _) = self.target(cursor)?;
        Ok(Some(target))
    }

    /// "in 6.4 for sm_70 or higher", in either order.
    fn removed(self, cursor: &mut Cursor<'_>) -> Result<Predicate, String> {
        let version = cursor.since();
        let on = self.optional_target(cursor)?;
        let version = version
            .or_else(|| cursor.since())
            .ok_or_else(|| cursor.expected("a version"))?;
        Ok(Predicate::Removed { version, on })
    }

    /// "From 2.0, X is required for Y for sm_20 and higher" removes the forms of Y that lack X.
    fn required(
        self,
        needed: &[Token],
        since: Option<Version>,
        mut cursor: Cursor<'_>,
    ) -> Result<Sentence, String> {
        let version = cursor
            .since()
            .or(since)
            .ok_or_else(|| cursor.expected("a version"))?;
        let among = cursor
            .until(|mut rest| rest.sees(", and") || rest.eat("for|on") && rest.target().is_some());
        let on = self.optional_target(&mut cursor)?;
        if !cursor.is_empty() && !cursor.sees(", and considered implicit") {
            return Err(cursor.expected("the end of the sentence"));
        }
        let mut needed = Cursor(needed);
        needed.eat(",");
        needed.eat("one of");
        let subject = Condition::all([
            self.subjects.read(among)?,
            self.subjects.read(needed.0)?.negated(),
        ]);
        Ok(Sentence {
            subject,
            predicates: vec![Predicate::Removed { version, on }],
        })
    }

    /// "Only X is supported for sm_1x", or "sm_1x targets support only X": the rest needs a later
    /// generation.
    fn only_on_generation(self, mut cursor: Cursor<'_>) -> Option<Result<Sentence, String>> {
        let (allowed, generation) = if cursor.eat("only") {
            let allowed = cursor.until(|rest| rest.sees("supported"));
            if !cursor.eat("supported for|on") {
                return None;
            }
            (allowed, cursor.generation()?)
        } else {
            let generation = cursor.generation()?;
            if !cursor.eat("targets support only") {
                return None;
            }
            (cursor.0, generation)
        };
        let target = self
            .targets
            .iter()
            .map(|info| info.target)
            .find(|target| target.number / 10 > generation)?;
        let target_list = TargetList {
            named: vec![ListedTarget {
                target,
                proviso: Proviso::NONE,
            }],
            announced: None,
        };
        let sentence = |allowed: Condition| Sentence {
            subject: allowed.negated(),
            predicates: vec![Predicate::Targets(target_list)],
        };
        Some(self.subjects.read(allowed).map(sentence))
    }
}

/// "introduced in 8.0", "supported from 8.0 onwards", "requires 8.0 or later".
fn introduced(cursor: &mut Cursor<'_>) -> Option<Version> {
    let mut ahead = *cursor;
    let version = if ahead.eat("introduced|added|supported|available") {
        ahead.since()?
    } else if ahead.eat("require|requires") {
        ahead.version()?
    } else {
        return None;
    };
    *cursor = ahead;
    Some(version)
}

/// Words after a version that tell how things once were.
fn is_history(cursor: Cursor<'_>) -> bool {
    let opens = ["with|as type", "as replacement", "replaces|replacing"]
        .iter()
        .any(|opening| cursor.sees(opening));
    opens && !cursor.0.iter().any(Token::is_floor)
}

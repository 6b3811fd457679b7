//! The targets that a sentence or a list item names.

use ptxgen_isa_model::{Target, Targets, Version};

use super::condition::Condition;
use super::subject::Subjects;
use super::token::{Cursor, Token};

/// What limits the forms that some targets have: "from 8.8 except `.kind::i8`".
#[derive(Debug, Clone)]
pub(super) struct Proviso {
    pub since: Option<Version>,
    pub except: Condition,
}

/// One target that has the forms, with all that include it.
#[derive(Debug, Clone)]
pub(super) struct ListedTarget {
    pub target: Target,
    pub proviso: Proviso,
}

/// The targets of one sentence.
#[derive(Debug, Default)]
pub(super) struct TargetList {
    pub named: Vec<ListedTarget>,
    /// The proviso of the list that follows, if the sentence announces one.
    pub announced: Option<Proviso>,
}

impl Proviso {
    pub const NONE: Self = Self {
        since: None,
        except: Condition::NEVER,
    };

    pub fn and(&self, other: &Self) -> Self {
        Self {
            since: self.since.max(other.since),
            except: Condition::any([self.except.clone(), other.except.clone()]),
        }
    }
}

/// What sentences are read against.
#[derive(Clone, Copy)]
pub(super) struct Grammar<'a> {
    pub subjects: &'a Subjects<'a>,
    pub targets: &'a Targets,
}

impl Grammar<'_> {
    /// Reads to the end of the sentence: "sm_100a and is supported on sm_100f from 8.8".
    pub fn target_list(self, cursor: &mut Cursor<'_>) -> Result<TargetList, String> {
        let mut list = TargetList::default();
        // A "when" also holds for the targets that are added after it.
        let mut elsewhere = Condition::NEVER;
        loop {
            if !eat_joint(cursor) {
                cursor.eat("supported on");
            }
            if cursor.eat("following") || cursor.sees(":") || cursor.is_empty() {
                cursor.eat("family-specific|architecture-specific");
                cursor.eat("target");
                cursor.eat("architectures|architecture|targets");
                list.announced = Some(self.proviso(cursor, &mut elsewhere)?);
                cursor.eat(":");
                return if cursor.is_empty() {
                    Ok(list)
                } else {
                    Err(cursor.expected("a list"))
                };
            }
            let targets = self.alternatives(cursor)?;
            let proviso = self.proviso(cursor, &mut elsewhere)?;
            list.named
                .extend(targets.into_iter().map(|target| ListedTarget {
                    target,
                    proviso: proviso.clone(),
                }));
            cursor.eat(",");
            if cursor.is_empty() || is_target_option(*cursor) {
                return Ok(list);
            }
            let mut ahead = *cursor;
            if !eat_joint(&mut ahead) {
                return Err(cursor.expected("the end of the sentence"));
            }
        }
    }

    /// A target, and whether it is said to stand for the later ones too.
    pub fn target(self, cursor: &mut Cursor<'_>) -> Result<(Target, bool), String> {
        let target = cursor.target().ok_or_else(|| cursor.expected("a target"))?;
        if self.targets.get(target).is_none() {
            return Err(format!("{target} is not among the manual's targets"));
        }
        let later = cursor.eat("or|and higher|later|above|newer");
        cursor.eat("generation");
        cursor.eat("targets|architectures");
        cursor.eat("in same family");
        // The table of targets has the renames, and a cross-reference sets no floor.
        if cursor.eat("( renamed|refer|see") {
            cursor.until(|rest| rest.sees(")"));
            cursor.eat(")");
        }
        Ok((target, later))
    }

    fn alternatives(self, cursor: &mut Cursor<'_>) -> Result<Vec<Target>, String> {
        let mut targets = vec![self.target(cursor)?.0];
        loop {
            let mut ahead = *cursor;
            while ahead.eat(",|or|and|/") {}
            if !matches!(ahead.0, [Token::Target(_), ..]) {
                return Ok(targets);
            }
            *cursor = ahead;
            targets.push(self.target(cursor)?.0);
        }
    }

    fn proviso(
        self,
        cursor: &mut Cursor<'_>,
        elsewhere: &mut Condition,
    ) -> Result<Proviso, String> {
        let mut proviso = Proviso::NONE;
        loop {
            if let Some(version) = cursor.since() {
                proviso.since = Some(version);
            } else if cursor.eat("when") {
                *elsewhere = self.aside(cursor)?.negated();
            } else if cursor.eat("except") || cursor.eat(", except") {
                proviso.except = self.aside(cursor)?;
            } else {
                return Ok(proviso.and(&Proviso {
                    since: None,
                    except: elsewhere.clone(),
                }));
            }
        }
    }

    /// A subject in the middle of a predicate.
    fn aside(self, cursor: &mut Cursor<'_>) -> Result<Condition, String> {
        match cursor
            .until(|mut rest| rest.sees(":") || rest.since().is_some() || eat_joint(&mut rest))
        {
            [] => Err(cursor.expected("a qualifier or a curated phrase")),
            subject => self.subjects.read(subject),
        }
    }
}

/// Steps over the words that add more targets to those before.
pub(super) fn eat_joint(cursor: &mut Cursor<'_>) -> bool {
    cursor.eat("and supported on") || cursor.eat("and on")
}

/// "or `.target map_f64_to_f32`" changes what a form means, and gives it no floor.
fn is_target_option(mut cursor: Cursor<'_>) -> bool {
    cursor.eat("or") && matches!(cursor.0, [Token::Code(code)] if code.starts_with(".target "))
}

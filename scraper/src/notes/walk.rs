//! Goes through the paragraphs, lists and tables of the notes, and gathers their clauses.

use itertools::Itertools;
use ptxgen_isa_model::{Clause, Problem, Reach, Requirement, Section, Targets, Version};

use super::condition::Condition;
use super::predicate::{Predicate, states_floor};
use super::reach::{Grammar, ListedTarget, Proviso, TargetList, eat_joint};
use super::subject::Subjects;
use super::token::{Cursor, Token, sentences, tokens};
use crate::prose::Block;

pub(super) struct Walk<'a> {
    section: &'a Section,
    grammar: Grammar<'a>,
    place: Place,
    facts: Vec<Fact>,
    problems: Vec<Problem>,
}

/// Each paragraph, listing and table row is a line.
#[derive(Clone, Copy)]
struct Place {
    rubric: &'static str,
    line: usize,
}

struct Fact {
    subject: Condition,
    predicate: Predicate,
    place: Place,
}

/// What the last sentence makes of a list or a table after it.
enum ListRole {
    /// The list holds notes, on the forms that these words speak of.
    Heading(Vec<Token>),
    /// The list holds more targets for the last fact.
    Targets(Proviso),
    /// The list belongs to a sentence that was reported or dismissed.
    Skip,
}

/// The headings above a sentence. They are read only if it needs them.
type Context<'a> = &'a [Vec<Token>];

impl<'a> Walk<'a> {
    pub fn new(section: &'a Section, subjects: &'a Subjects<'a>, targets: &'a Targets) -> Self {
        let (grammar, place) = (
            Grammar { subjects, targets },
            Place {
                rubric: "",
                line: 0,
            },
        );
        Self {
            section,
            grammar,
            place,
            facts: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn rubric(&mut self, rubric: &'static str, blocks: &[Block]) {
        self.place = Place { rubric, line: 0 };
        self.notes(blocks, &[]);
    }

    fn report(&mut self, place: Place, why: &str) {
        self.problems.push(Problem::new(
            self.section,
            place.rubric,
            place.line,
            format!("unread note: {why}"),
        ));
    }

    /// Reports all that was wrong with a sentence.
    fn settle(&mut self, outcome: Result<ListRole, String>) -> ListRole {
        for name in self.grammar.subjects.take_strangers() {
            self.report(
                self.place,
                &format!("`.{name}` is not in the section's Syntax"),
            );
        }
        outcome.unwrap_or_else(|why| {
            self.report(self.place, &why);
            ListRole::Skip
        })
    }

    fn notes(&mut self, blocks: &[Block], context: Context<'_>) {
        let mut role = ListRole::Heading(Vec::new());
        for block in blocks {
            match (block, &role) {
                (Block::Paragraph(text) | Block::Code(text), _) => {
                    self.place.line += 1;
                    for sentence in sentences(text) {
                        let outcome = self.sentence(sentence, context);
                        role = self.settle(outcome);
                    }
                }
                (_, ListRole::Skip) => self.place.line += lines(block),
                (Block::List(items), ListRole::Targets(proviso)) => self.targets(items, proviso),
                (Block::List(items), ListRole::Heading(heading)) => {
                    let context = [context, std::slice::from_ref(heading)].concat();
                    for item in items {
                        self.item(item, &context);
                    }
                }
                (Block::Table(rows), _) => self.limits(rows),
            }
        }
    }

    /// An item that opens with a bare term, as in a definition list, speaks of that term.
    fn item(&mut self, item: &[Block], context: Context<'_>) {
        if let [Block::Paragraph(term), rest @ ..] = item
            && let [term] = &sentences(term)[..]
            && !states_floor(term)
        {
            self.place.line += 1;
            return self.notes(rest, &[context, std::slice::from_ref(term)].concat());
        }
        self.notes(item, context);
    }

    fn sentence(&mut self, sentence: Vec<Token>, context: Context<'_>) -> Result<ListRole, String> {
        if self.grammar.subjects.dismisses(&sentence) {
            return Ok(ListRole::Skip);
        }
        if !states_floor(&sentence) {
            return Ok(ListRole::Heading(sentence));
        }
        if eat_joint(&mut Cursor(&sentence)) {
            return self.more_targets(&sentence, &Proviso::NONE);
        }
        let read = self.grammar.sentence(&sentence)?;
        let mut role = ListRole::Heading(Vec::new());
        for predicate in read.predicates {
            if let Predicate::Targets(TargetList {
                announced: Some(proviso),
                ..
            }) = &predicate
            {
                role = ListRole::Targets(proviso.clone());
            }
            let headings: Vec<_> = context
                .iter()
                .map(|heading| self.heading(heading))
                .try_collect()?;
            let subject = Condition::all(headings.into_iter().chain([read.subject.clone()]));
            self.facts.push(Fact {
                subject,
                predicate,
                place: self.place,
            });
        }
        Ok(role)
    }

    fn heading(&self, heading: &[Token]) -> Result<Condition, String> {
        self.grammar
            .subjects
            .read(Cursor(heading).until(|rest| rest.sees(":") || rest.sees("have|has following")))
    }

    /// A list of targets, whose items may announce lists of their own.
    fn targets(&mut self, items: &[Vec<Block>], proviso: &Proviso) {
        let mut role = ListRole::Targets(proviso.clone());
        for block in items.iter().flatten() {
            match (block, &role) {
                (Block::Paragraph(text) | Block::Code(text), _) => {
                    self.place.line += 1;
                    for sentence in sentences(text) {
                        let outcome = self.more_targets(&sentence, proviso);
                        role = self.settle(outcome);
                    }
                }
                (Block::List(items), ListRole::Targets(proviso)) => self.targets(items, proviso),
                (Block::List(_), _) => self.place.line += lines(block),
                (Block::Table(rows), _) => self.limits(rows),
            }
        }
    }

    fn more_targets(&mut self, sentence: &[Token], outer: &Proviso) -> Result<ListRole, String> {
        let TargetList { named, announced } = self.grammar.target_list(&mut Cursor(sentence))?;
        let Some(Fact {
            predicate: Predicate::Targets(list),
            ..
        }) = self.facts.last_mut()
        else {
            return Err("it adds targets, but follows no sentence that names any".to_owned());
        };
        list.named
            .extend(named.into_iter().map(|entry| ListedTarget {
                proviso: entry.proviso.and(outer),
                ..entry
            }));
        Ok(ListRole::Targets(
            announced.unwrap_or(Proviso::NONE).and(outer),
        ))
    }

    /// A table of the largest size that each version takes. Its clauses see a size of N as the
    /// qualifier `.xN`.
    fn limits(&mut self, rows: &[Vec<String>]) {
        let mut limits: Vec<(Version, u32, Place)> = Vec::new();
        for row in rows {
            self.place.line += 1;
            let words = tokens(&row.join(" "));
            let mut cursor = Cursor(&words);
            if let Some(version) = cursor.version()
                && let [Token::Word(size)] = cursor.0
                && let Ok(size) = size.parse()
            {
                limits.push((version, size, self.place));
            } else if states_floor(&words) {
                self.report(self.place, "expected a version and a size in this row");
            }
        }
        limits.sort_by_key(|&(version, ..)| version);
        for (&(_, before, _), &(version, size, place)) in limits.iter().tuple_windows() {
            if size > before {
                let predicate = Predicate::Introduced {
                    version,
                    on: Vec::new(),
                };
                self.facts.push(Fact {
                    subject: Condition::Term(format!("num > {before}")),
                    predicate,
                    place,
                });
            }
        }
    }

    pub fn finish(mut self) -> (Vec<Clause>, Vec<Problem>) {
        let facts = std::mem::take(&mut self.facts);
        let mut clauses = Vec::new();
        for (index, fact) in facts
            .iter()
            .enumerate()
            .filter(|(_, fact)| fact.subject != Condition::NEVER)
        {
            let others = facts
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != index)
                .map(|(_, other)| other);
            match clause(fact, others) {
                Ok(clause) if clauses.contains(&clause) => {}
                Ok(clause) => clauses.push(clause),
                Err(why) => self.report(fact.place, &why),
            }
        }
        (clauses, self.problems)
    }
}

fn clause<'f>(fact: &Fact, others: impl Iterator<Item = &'f Fact>) -> Result<Clause, String> {
    let requires = match &fact.predicate {
        Predicate::Introduced { version, on } => Requirement::Introduced {
            version: *version,
            on: on.clone(),
        },
        &Predicate::Removed { version, on } => Requirement::Removed { version, on },
        &Predicate::Deprecated(version) => Requirement::Deprecated { version },
        Predicate::NoEffect => Requirement::NoEffect {},
        Predicate::Targets(list) if list.named.is_empty() => {
            return Err("expected a list of targets".to_owned());
        }
        Predicate::Targets(list) => {
            let listed = others.filter(|other| matches!(other.predicate, Predicate::Targets(_)));
            let listed = listed
                .flat_map(|other| other.subject.clone().alternatives())
                .collect_vec();
            Requirement::Targets(
                list.named
                    .iter()
                    .map(|entry| reach(entry, &listed))
                    .try_collect()?,
            )
        }
    };
    let when = (fact.subject != Condition::ALWAYS)
        .then(|| fact.subject.to_expr())
        .transpose()?;
    Ok(Clause { when, requires })
}

/// Forms that are excepted from a family and then `listed` with targets of their own are decided by
/// that list alone, which may well name members of the family.
fn reach(entry: &ListedTarget, listed: &[Condition]) -> Result<Reach, String> {
    let except = Condition::any(
        entry
            .proviso
            .except
            .clone()
            .alternatives()
            .into_iter()
            .filter(|exception| !listed.contains(exception)),
    );
    let except = (except != Condition::NEVER)
        .then(|| except.to_expr())
        .transpose()?;
    Ok(Reach {
        target: entry.target,
        since: entry.proviso.since,
        except,
    })
}

fn lines(block: &Block) -> usize {
    match block {
        Block::Paragraph(_) | Block::Code(_) => 1,
        Block::List(items) => items.iter().flatten().map(lines).sum(),
        Block::Table(rows) => rows.len(),
    }
}

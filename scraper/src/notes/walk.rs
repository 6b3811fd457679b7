//! Goes through the paragraphs, lists and tables of the notes, and gathers their clauses.

use itertools::Itertools;
use ptxgen_isa_model::{Clause, Problem, Reach, Requirement, Section, Targets, Version};

use super::condition::Condition;
use super::predicate::{Predicate, states_floor};
use super::reach::{Grammar, Terms, Way, Ways, eat_joint};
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
enum Lead {
    /// It holds notes, on the forms that these words speak of.
    Heading(Vec<Token>),
    /// It holds more targets for the last fact.
    Targets(Terms),
    /// It belongs to a sentence that was reported or dismissed.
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
    fn settle(&mut self, outcome: Result<Lead, String>) -> Lead {
        for name in self.grammar.subjects.take_strangers() {
            self.report(
                self.place,
                &format!("`.{name}` is not in the section's Syntax"),
            );
        }
        outcome.unwrap_or_else(|why| {
            self.report(self.place, &why);
            Lead::Skip
        })
    }

    fn notes(&mut self, blocks: &[Block], context: Context<'_>) {
        let mut lead = Lead::Heading(Vec::new());
        for block in blocks {
            match (block, &lead) {
                (Block::Paragraph(text) | Block::Code(text), _) => {
                    self.place.line += 1;
                    for sentence in sentences(text) {
                        let outcome = self.sentence(sentence, context);
                        lead = self.settle(outcome);
                    }
                }
                (_, Lead::Skip) => self.place.line += lines(block),
                (Block::List(items), Lead::Targets(terms)) => self.targets(items, terms),
                (Block::List(items), Lead::Heading(heading)) => {
                    let context = [context, std::slice::from_ref(heading)].concat();
                    items.iter().for_each(|item| self.item(item, &context));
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

    fn sentence(&mut self, sentence: Vec<Token>, context: Context<'_>) -> Result<Lead, String> {
        if self.grammar.subjects.dismisses(&sentence) {
            return Ok(Lead::Skip);
        }
        if !states_floor(&sentence) {
            return Ok(Lead::Heading(sentence));
        }
        if eat_joint(&mut Cursor(&sentence)) {
            return self.more_targets(&sentence, &Terms::NONE);
        }
        let read = self.grammar.sentence(&sentence)?;
        let mut lead = Lead::Heading(Vec::new());
        for predicate in read.predicates {
            if let Predicate::Targets(Ways {
                announced: Some(terms),
                ..
            }) = &predicate
            {
                lead = Lead::Targets(terms.clone());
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
        Ok(lead)
    }

    fn heading(&self, heading: &[Token]) -> Result<Condition, String> {
        self.grammar
            .subjects
            .read(Cursor(heading).until(|rest| rest.sees(":") || rest.sees("have|has following")))
    }

    /// A list of targets, whose items may announce lists of their own.
    fn targets(&mut self, items: &[Vec<Block>], terms: &Terms) {
        let mut lead = Lead::Targets(terms.clone());
        for block in items.iter().flatten() {
            match (block, &lead) {
                (Block::Paragraph(text) | Block::Code(text), _) => {
                    self.place.line += 1;
                    for sentence in sentences(text) {
                        let outcome = self.more_targets(&sentence, terms);
                        lead = self.settle(outcome);
                    }
                }
                (Block::List(items), Lead::Targets(terms)) => self.targets(items, terms),
                (Block::List(_), _) => self.place.line += lines(block),
                (Block::Table(rows), _) => self.limits(rows),
            }
        }
    }

    fn more_targets(&mut self, sentence: &[Token], outer: &Terms) -> Result<Lead, String> {
        let Ways { named, announced } = self.grammar.ways(&mut Cursor(sentence))?;
        let Some(Fact {
            predicate: Predicate::Targets(ways),
            ..
        }) = self.facts.last_mut()
        else {
            return Err("it adds targets, but follows no sentence that names any".to_owned());
        };
        ways.named.extend(named.into_iter().map(|way| Way {
            terms: way.terms.and(outer),
            ..way
        }));
        Ok(Lead::Targets(announced.unwrap_or(Terms::NONE).and(outer)))
    }

    /// A table of the largest size that each version takes. Its clauses see a size of N as the qualifier `.xN`.
    fn limits(&mut self, rows: &[Vec<String>]) {
        let mut limits: Vec<(Version, u32, Place)> = Vec::new();
        for row in rows {
            self.place.line += 1;
            let words = tokens(&row.join(" "));
            let mut cursor = Cursor(&words);
            match (cursor.version(), cursor.0) {
                (Some(version), [Token::Word(size)]) if let Ok(size) = size.parse() => {
                    limits.push((version, size, self.place));
                }
                _ if states_floor(&words) => {
                    self.report(self.place, "expected a version and a size in this row")
                }
                _ => {}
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
        Predicate::Targets(ways) if ways.named.is_empty() => {
            return Err("expected a list of targets".to_owned());
        }
        Predicate::Targets(ways) => {
            let listed = others.filter(|other| matches!(other.predicate, Predicate::Targets(_)));
            let listed = listed
                .flat_map(|other| other.subject.clone().alternatives())
                .collect_vec();
            Requirement::Targets(
                ways.named
                    .iter()
                    .map(|way| reach(way, &listed))
                    .try_collect()?,
            )
        }
    };
    let when = (fact.subject != Condition::ALWAYS)
        .then(|| fact.subject.to_expr())
        .transpose()?;
    Ok(Clause { when, requires })
}

/// Forms that are excepted from a family and then `listed` with targets of their own are decided by that list
/// alone, which may well name members of the family.
fn reach(way: &Way, listed: &[Condition]) -> Result<Reach, String> {
    let except = Condition::any(
        way.terms
            .except
            .clone()
            .alternatives()
            .into_iter()
            .filter(|it| !listed.contains(it)),
    );
    let except = (except != Condition::NEVER)
        .then(|| except.to_expr())
        .transpose()?;
    Ok(Reach {
        target: way.target,
        since: way.terms.since,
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

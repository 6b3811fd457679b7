//! What a form computes from given values, bit for bit.
//!
//! ```
//! use ptxgen::eval::{EvalRequest, Lane};
//! use ptxgen::{Options, Ptxgen};
//!
//! let request = EvalRequest::new("cvt.rn.satfinite.e4m3x2.f32", [1000.0, 1.0]);
//! let answer = Ptxgen::new(Options::default()).eval(&request)?.value;
//! let d = &answer.results[0].registers[0];
//! assert_eq!(d.to_string(), "0x7e38");
//! assert_eq!(d.lanes(), [Lane::Float(1.0), Lane::Float(448.0)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod arrays;
mod candidate;
mod decimal;
mod elements;
mod matrix;
mod npy;
mod number;
mod product;
mod request;
mod scalar;
mod statement;
mod truth_table;
mod value;

use std::collections::HashMap;

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen_isa_model::{Form, Target};
use ptxgen_lookup::Index;

pub use answer::{Bits, Evaluation, Holders, Lane, Output};
pub use decimal::Decimal;
pub use elements::ResultType;
pub use number::Number;
pub use request::{EvalRequest, Matrix, Value};

use crate::database::Database;
use crate::entry::{Answer, Error, Ptxgen};
use crate::miss::Miss;
use crate::mistake::Mistake;
use crate::npy::Array;
use crate::question::Question;
use crate::{builtin, target_names};
use candidate::{Candidates, check_target};

/// Answers many requests. It looks each spelling up, and decodes it, only once.
pub struct Evaluator {
    ptxgen: Ptxgen,
    known: Known,
}

/// What earlier requests have looked up.
#[derive(Default)]
struct Known {
    /// By the text of the request. An error says why the text names nothing that can be computed.
    spellings: HashMap<String, Result<Subject, Mistake>>,
    targets: HashMap<String, Target>,
}

/// What the text of a request names.
enum Subject {
    Scalar(Candidates),
    /// The forms of one product differ only in where their matrices lie, so this one stands for all.
    Product(Form),
}

impl Ptxgen {
    /// Computes a form's results. For many requests, an [`Evaluator`] is far quicker.
    pub fn eval(&self, request: &EvalRequest) -> Result<Answer<Evaluation>, Error> {
        self.answer(|database| {
            let mut known = Known::default();
            known.learn(std::slice::from_ref(request), database)?;
            known.evaluate(request)
        })
    }

    pub fn evaluator(&self) -> Evaluator {
        Evaluator {
            ptxgen: self.clone(),
            known: Known::default(),
        }
    }
}

impl Evaluator {
    /// Gives each request its answer or its own error. All new spellings are looked up together.
    pub fn eval(
        &mut self,
        requests: &[EvalRequest],
    ) -> Result<Answer<Vec<Result<Evaluation>>>, Error> {
        let Self { ptxgen, known } = self;
        ptxgen.answer(|database| {
            known.learn(requests, database)?;
            Ok(requests.iter().map(|it| known.evaluate(it)).collect())
        })
    }

    /// Gives an array for each result. The values broadcast as NumPy's do, and a form is computed for each element.
    /// A warp-wide form has its threads along the last axis, and a matrix product takes whole matrices. The notes on
    /// the results are the answer's notices.
    pub fn eval_arrays(
        &mut self,
        request: &EvalRequest,
        result_type: ResultType,
    ) -> Result<Answer<Vec<Array>>, Error> {
        let Self { ptxgen, known } = self;
        ptxgen.answer(|database| {
            known.learn(std::slice::from_ref(request), database)?;
            let (subject, target) = known.subject_of(request)?;
            let (values, notices) = (&request.values, &database.notices);
            if let Subject::Scalar(candidates) = subject {
                return arrays::evaluate(candidates, values, target, result_type, notices);
            }
            let product = subject.evaluate(values, target)?;
            for note in product.notes {
                notices.warn(note);
            }
            let results = product.results.iter();
            results.map(|it| it.to_array(result_type)).collect()
        })
    }
}

/// Computes the results of one form. The request's text may be a statement that has selectors and signs.
pub(crate) fn evaluate(form: &Form, request: &EvalRequest) -> Result<Evaluation> {
    let subject = Subject::new(&Question::new(&request.spelling), vec![form.clone()])?;
    subject.evaluate(&request.values, None)
}

impl Subject {
    fn new(question: &Question<'_>, forms: Vec<Form>) -> Result<Self> {
        match forms.iter().max_by_key(|form| form.evidence()) {
            Some(form) if product::is_product(form) => Ok(Self::Product(form.clone())),
            _ => Candidates::new(question, forms).map(Self::Scalar),
        }
    }

    fn evaluate(&self, values: &[Value], target: Option<Target>) -> Result<Evaluation> {
        match self {
            Self::Scalar(candidates) => scalar::evaluate(candidates, values, target),
            Self::Product(form) => {
                check_target(form, target)?;
                product::evaluate(form, values, target)
            }
        }
    }
}

impl Known {
    fn learn(&mut self, requests: &[EvalRequest], database: &Database) -> Result<()> {
        for name in requests.iter().filter_map(|it| it.target.as_ref()) {
            if !self.targets.contains_key(name) {
                let target = target_names::resolve(name, &database.manual()?, &database.notices)?;
                self.targets.insert(name.clone(), target);
            }
        }

        let texts = requests.iter().map(|it| it.spelling.as_str());
        let new = texts.filter(|&it| it != truth_table::OPCODE && !self.spellings.contains_key(it));
        let questions = new.unique().map(Question::new).collect_vec();
        if questions.is_empty() {
            return Ok(());
        }
        let vocabulary = builtin::vocabulary()?;
        let spellings = questions.iter().map(|it| it.spelling.as_str()).unique();
        let found = database.lookup_with_neighbours(&spellings.collect_vec(), &[], &vocabulary)?;
        let index = Index::new(&found.isa, &vocabulary);
        for question in &questions {
            let forms = question.forms_of_spelling(&index);
            let subject = if forms.is_empty() {
                let near = found.misses.get(&question.spelling);
                let miss = Miss::new(&question.spelling, near, &found.isa, &vocabulary);
                Err(Mistake::UnknownName(miss.to_string()))
            } else {
                Subject::new(question, forms)
                    .map_err(|error| Mistake::BadValue(format!("{error:#}")))
            };
            self.spellings.insert(question.text.to_owned(), subject);
        }
        Ok(())
    }

    /// The request must have been learnt.
    fn evaluate(&self, request: &EvalRequest) -> Result<Evaluation> {
        if request.spelling == truth_table::OPCODE {
            return truth_table::evaluate(&request.values);
        }
        let (subject, target) = self.subject_of(request)?;
        subject.evaluate(&request.values, target)
    }

    fn subject_of(&self, request: &EvalRequest) -> Result<(&Subject, Option<Target>)> {
        let target = request.target.as_ref().map(|name| self.targets[name]);
        match self.spellings.get(&request.spelling) {
            Some(Ok(subject)) => Ok((subject, target)),
            Some(Err(why)) => bail!(why.clone()),
            None => bail!("`{}` takes an expression, and no arrays", request.spelling),
        }
    }
}

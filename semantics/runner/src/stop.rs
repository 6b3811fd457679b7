//! Why a step did not complete.

use crate::fault::FaultKind;

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// A step that stops for anything but a fault runs again later, so it must stop before it has any effect.
#[derive(Debug)]
pub(crate) enum Stop {
    Fault(Box<Problem>),
    /// The step needs global memory to itself, which its cluster gets at the end of the round.
    NeedsTurn,
    /// The step can complete only after another warp has done something.
    Waits(Awaited),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Awaited {
    ClusterBarrier,
    /// Every warp of the warpgroup must have issued so many `wgmma` products.
    Warpgroup(u64),
}

/// A fault as a step sees it. The scheduler adds the block and the place.
#[derive(Debug)]
pub(crate) struct Problem {
    pub kind: FaultKind,
    pub message: String,
    /// Without a lane, the fault is that of the first active one.
    pub lane: Option<usize>,
    pub buffer: Option<String>,
    /// The step to blame, if that is an earlier one which started a copy.
    pub step: Option<usize>,
}

impl Stop {
    #[cold]
    pub fn fault(kind: FaultKind, message: impl Into<String>) -> Self {
        Self::Fault(Box::new(Problem {
            kind,
            message: message.into(),
            lane: None,
            buffer: None,
            step: None,
        }))
    }

    #[cold]
    pub fn illegal(message: impl Into<String>) -> Self {
        Self::fault(FaultKind::Illegal, message)
    }

    #[cold]
    pub fn in_lane(self, lane: usize) -> Self {
        self.with(|problem| problem.lane = problem.lane.or(Some(lane)))
    }

    pub fn in_no_lane(self) -> Self {
        self.with(|problem| problem.lane = None)
    }

    pub fn in_buffer(self, buffer: Option<&str>) -> Self {
        self.with(|problem| problem.buffer = buffer.map(str::to_owned))
    }

    /// Adds a clause to the message of a fault.
    pub fn adding(self, clause: &str) -> Self {
        self.with(|problem| problem.message = format!("{}; {clause}", problem.message))
    }

    pub fn at_step(self, step: usize) -> Self {
        self.with(|problem| problem.step = problem.step.or(Some(step)))
    }

    fn with(mut self, change: impl FnOnce(&mut Problem)) -> Self {
        if let Self::Fault(problem) = &mut self {
            change(problem);
        }
        self
    }
}

//! How far the timelines of one cluster are known.

use std::sync::Arc;

use crate::registers::{LANES, Lanes, per_lane};

/// A sequence of accesses with rising times: a warp's own, those that it leaves in one queue, or those that one mbarrier
/// tracks. The warps of a cluster have the first numbers. Times start at 1.
pub(crate) type Timeline = u32;

/// A sense in which an access can be known to be over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Plane {
    /// Some signal came after it, even if only a relaxed one.
    Happened,
    /// The memory model orders it.
    Visible,
    /// The same for `mbarrier.init`, which has a fence of its own.
    Initialized,
    /// A proxy fence of any kind or the end of a `wgmma` came after it, so a GPU has finished it.
    Drained,
    /// A fence for the async proxy came after it.
    SharedFenced,
    GlobalFenced,
    /// The two halves of a fence for the tensor map proxy came after it.
    MapReleased,
    MapAcquired,
}

impl Plane {
    /// What a release tells.
    pub const ORDERED: [Self; 3] = [Self::Happened, Self::Visible, Self::Initialized];
}

/// A time in each plane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Times([u32; 8]);

impl Times {
    pub fn at(time: u32, planes: &[Plane]) -> Self {
        let mut times = Self::default();
        for &plane in planes {
            times.0[plane as usize] = time;
        }
        times
    }

    pub fn of(&self, plane: Plane) -> u32 {
        self.0[plane as usize]
    }

    #[inline(always)]
    pub fn max(mut self, other: &Self) -> Self {
        for (time, &other) in self.0.iter_mut().zip(&other.0) {
            *time = other.max(*time);
        }
        self
    }

    #[inline(always)]
    pub fn min(self, other: &Self) -> Self {
        Self(std::array::from_fn(|plane| {
            self.0[plane].min(other.0[plane])
        }))
    }

    #[inline(always)]
    fn covers(&self, other: &Self) -> bool {
        let pairs = self.0.iter().zip(&other.0);
        pairs.fold(true, |covers, (time, other)| covers & (time >= other))
    }
}

/// The times of a timeline whose lanes are not all known equally far.
#[derive(Debug, Clone, Default)]
struct LaneTimes {
    each: [Times; LANES],
    latest: Times,
}

#[derive(Debug, Clone, Default)]
struct Entry {
    /// This holds for all lanes.
    whole: Times,
    lanes: Option<Arc<LaneTimes>>,
}

impl Entry {
    fn covers(&self, other: &Self) -> bool {
        self.whole.covers(&other.whole)
            && other.lanes.as_ref().is_none_or(|it| self.covers_lanes(it))
    }

    fn covers_lanes(&self, others: &Arc<LaneTimes>) -> bool {
        let covers_each = |own: &Arc<LaneTimes>| {
            let mut pairs = own.each.iter().zip(&others.each);
            Arc::ptr_eq(own, others) || pairs.all(|(own, other)| self.whole.max(own).covers(other))
        };
        self.whole.covers(&others.latest) || self.lanes.as_ref().is_some_and(covers_each)
    }

    fn raise(&mut self, times: &Times) {
        self.whole = self.whole.max(times);
        self.lanes.take_if(|lanes| self.whole.covers(&lanes.latest));
    }

    fn join(&mut self, other: &Self) {
        self.raise(&other.whole);
        let Some(others) = other.lanes.as_ref().filter(|it| !self.covers_lanes(it)) else {
            return;
        };
        self.lanes = Some(match &self.lanes {
            Some(own) if !other.covers_lanes(own) => Arc::new(LaneTimes {
                each: per_lane(|lane| own.each[lane].max(&others.each[lane])),
                latest: own.latest.max(&others.latest),
            }),
            _ => Arc::clone(others),
        });
    }
}

/// Copies share their entries until one changes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Clock(Option<Arc<Vec<Entry>>>);

impl Clock {
    pub const BYTES_OF_A_TIMELINE: usize = size_of::<Entry>();

    fn entries(&self) -> &[Entry] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    fn entries_mut(&mut self, least: usize) -> &mut [Entry] {
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        if entries.len() < least {
            entries.resize(least, Entry::default());
        }
        entries
    }

    /// Whether the two are copies of each other. Clocks can also be equal without that.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// The time up to which all lanes of a timeline are known.
    #[inline]
    pub fn time(&self, timeline: Timeline, plane: Plane) -> u32 {
        let entry = self.entries().get(timeline as usize);
        entry.map_or(0, |entry| entry.whole.of(plane))
    }

    /// Those of some lanes that are known up to a time.
    pub fn known(&self, timeline: Timeline, plane: Plane, time: u32, lanes: Lanes) -> Lanes {
        match self.entries().get(timeline as usize) {
            Some(entry) if entry.whole.of(plane) >= time => lanes,
            Some(Entry {
                lanes: Some(times), ..
            }) => lanes.filter(|lane| times.each[lane].of(plane) >= time),
            _ => Lanes::NONE,
        }
    }

    pub fn add(&mut self, timeline: Timeline, lanes: Lanes, times: Times) {
        let entry = &mut self.entries_mut(timeline as usize + 1)[timeline as usize];
        if lanes == Lanes::ALL {
            entry.raise(&times);
        } else if !entry.whole.covers(&times) {
            let known = Arc::make_mut(entry.lanes.get_or_insert_default());
            known.latest = known.latest.max(&times);
            for lane in lanes.iter() {
                known.each[lane] = known.each[lane].max(&times);
            }
        }
    }

    /// Adds times for all the lanes of some timelines.
    pub fn raise_all(&mut self, times: impl Iterator<Item = (Timeline, Times)> + Clone) {
        let last = times.clone().map(|(timeline, _)| timeline).max();
        let entries = self.entries_mut(last.map_or(0, |it| it as usize + 1));
        for (timeline, times) in times {
            entries[timeline as usize].raise(&times);
        }
    }

    fn covers(&self, other: &Self) -> bool {
        let (own, others) = (self.entries(), other.entries());
        self.is(other)
            || own.len() >= others.len()
                && own.iter().zip(others).all(|(own, other)| own.covers(other))
    }

    /// Becomes a copy of the other clock if that knows all that this one does.
    pub fn join(&mut self, other: &Self) {
        if other.covers(self) {
            if !self.is(other) {
                *self = other.clone();
            }
        } else if !self.covers(other) {
            let others = other.entries();
            for (entry, other) in self.entries_mut(others.len()).iter_mut().zip(others) {
                entry.join(other);
            }
        }
    }

    /// Changes every time. The change must keep the order of any two.
    pub fn change(&mut self, change: impl Fn(Times) -> Times) {
        for entry in self.entries_mut(0) {
            entry.whole = change(entry.whole);
            entry
                .lanes
                .take_if(|lanes| entry.whole.covers(&change(lanes.latest)));
            if let Some(lanes) = &mut entry.lanes
                && lanes.each.iter().any(|&times| change(times) != times)
            {
                *lanes = Arc::new(LaneTimes {
                    each: lanes.each.map(&change),
                    latest: change(lanes.latest),
                });
            }
        }
    }
}

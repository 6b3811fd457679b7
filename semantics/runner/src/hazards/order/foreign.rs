//! What is known of other clusters.
//!
//! In a chained scan each block knows of all the blocks before it. So the clocks are kept in trees whose copies share
//! their nodes, and a join passes over what two trees share.

use std::sync::Arc;

use super::clock::{Clock, Plane};

const BRANCHES: u32 = 8;

#[derive(Debug, Clone, Default)]
struct Node {
    clock: Clock,
    children: [Tree; BRANCHES as usize],
}

/// A clock for each cluster. The root has that of cluster 0, and the digits of any other number lead down from there.
#[derive(Debug, Clone, Default)]
struct Tree(Option<Arc<Node>>);

impl Tree {
    fn get(&self, cluster: u32) -> Option<&Clock> {
        let node = self.0.as_deref()?;
        match cluster.checked_sub(1) {
            None => Some(&node.clock),
            Some(rest) => node.children[(rest % BRANCHES) as usize].get(rest / BRANCHES),
        }
    }

    fn add(&mut self, cluster: u32, clock: &Clock) {
        let node = Arc::make_mut(self.0.get_or_insert_default());
        match cluster.checked_sub(1) {
            None => node.clock.join(clock),
            Some(rest) => node.children[(rest % BRANCHES) as usize].add(rest / BRANCHES, clock),
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    #[inline]
    fn join(&mut self, other: &Self) {
        if other.0.is_some() && !self.is(other) {
            *self = self.joined(other);
        }
    }

    /// The result is a copy of one of the two trees wherever it can be.
    fn joined(&self, other: &Self) -> Self {
        let (Some(own), Some(others)) = (&self.0, &other.0) else {
            return Self(self.0.clone().or_else(|| other.0.clone()));
        };
        let mut node = Node::clone(own);
        node.clock.join(&others.clock);
        for (child, other) in node.children.iter_mut().zip(&others.children) {
            child.join(other);
        }
        let is_like = |known: &&Arc<Node>| {
            let mut pairs = node.children.iter().zip(&known.children);
            node.clock.is(&known.clock) && pairs.all(|(child, other)| child.is(other))
        };
        let known = [others, own].into_iter().find(is_like).cloned();
        Self(Some(known.unwrap_or_else(|| Arc::new(node))))
    }
}

/// A proxy fence would have to change every clock in `seen`. It takes a copy of that tree instead.
#[derive(Debug, Clone, Default)]
pub(crate) struct Foreign {
    seen: Tree,
    /// What had been seen at the last fence for the async proxy in global memory.
    fenced: Tree,
    /// What had been seen when tensor maps were last acquired.
    mapped: Tree,
}

impl Foreign {
    /// The clocks that tell of a cluster in some plane, each with the plane to read it in.
    pub(super) fn clocks(&self, cluster: u32, plane: Plane) -> [Option<(&Clock, Plane)>; 2] {
        let at_fence = match plane {
            Plane::GlobalFenced => self.fenced.get(cluster).zip(Some(Plane::Visible)),
            Plane::MapAcquired => self.mapped.get(cluster).zip(Some(Plane::MapReleased)),
            _ => None,
        };
        [self.seen.get(cluster).zip(Some(plane)), at_fence]
    }

    pub(super) fn add(&mut self, cluster: u32, clock: &Clock) {
        self.seen.add(cluster, clock);
    }

    pub(super) fn clock_of(&self, cluster: u32) -> Option<&Clock> {
        self.seen.get(cluster)
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.seen.is(&other.seen) && self.fenced.is(&other.fenced) && self.mapped.is(&other.mapped)
    }

    pub fn join(&mut self, other: &Self) {
        self.seen.join(&other.seen);
        self.fenced.join(&other.fenced);
        self.mapped.join(&other.mapped);
    }

    pub(super) fn fence(&mut self, plane: Plane) {
        match plane {
            Plane::GlobalFenced => self.fenced = self.seen.clone(),
            Plane::MapAcquired => self.mapped = self.seen.clone(),
            _ => {}
        }
    }
}

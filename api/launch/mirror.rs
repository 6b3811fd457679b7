//! Copies of the host's arrays in the runner's memory. Arrays that overlap, and views of one array, share a buffer.
//! So they share their bytes, and keep their distances.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen_launch::tensor::fields::MAP_BYTES;

use super::argument::Argument;
use super::encode::Addresses;
use super::signature::Signature;
use super::view::{Place, View};
use crate::run::Session;
use crate::words::quoted;

/// Changes are looked for in pieces of this size.
const PIECE_BYTES: usize = 256;

/// The caller's memory. Every range lies within the launch's arrays, or those that they are views of.
pub trait HostMemory {
    fn read(&self, address: u64, into: &mut [u8]);
    fn write(&mut self, address: u64, bytes: &[u8]);
}

/// The runner's buffers for one launch. They are freed when it is dropped.
pub(super) struct Mirror<'s> {
    pub session: &'s mut Session,
    regions: Vec<Region>,
    maps: Vec<u64>,
    past_views: bool,
}

/// The arrays that share a buffer.
struct Region {
    span: Range<u64>,
    /// The end of the allocation that the first array is a view of.
    allocation_end: u64,
    members: Vec<Member>,
    /// How far into its allocation the span starts. The buffer gets the alignment which that has on a GPU.
    offset: u64,
    /// The runner's buffer, once it is made.
    buffer: u64,
    before: Vec<u8>,
}

struct Member {
    name: String,
    span: Range<u64>,
    is_writable: bool,
}

impl<'s> Mirror<'s> {
    pub fn new(
        session: &'s mut Session,
        signature: &Signature,
        arguments: &[Argument],
        past_views: bool,
        host: &dyn HostMemory,
    ) -> Result<Self> {
        let mut mirror = Self {
            session,
            regions: Vec::new(),
            maps: Vec::new(),
            past_views,
        };
        for mut region in regions_of(signature, arguments, past_views)? {
            let (name, bytes) = (region.name(), region.span.end - region.span.start);
            region.buffer = mirror.session.allocate_view(&name, bytes, region.offset)?;
            let contents = mirror.session.machine.buffer_mut(region.buffer);
            let contents = contents.unwrap_or_default();
            host.read(region.span.start, contents);
            region.before = contents.to_vec();
            mirror.regions.push(region);
        }
        Ok(mirror)
    }

    /// Writes the bytes that the kernel changed into the host's arrays. If it may not change one, nothing is written.
    pub fn write_back(&self, host: &mut dyn HostMemory) -> Result<()> {
        let buffer = |it: &Region| self.session.machine.buffer(it.buffer).unwrap_or_default();
        for region in &self.regions {
            if region.members.iter().any(|it| !it.is_writable) {
                region.check_permissions(buffer(region))?;
            }
        }
        for region in &self.regions {
            let after = buffer(region);
            for run in changes(&region.before, after) {
                host.write(region.span.start + run.start as u64, &after[run]);
            }
        }
        Ok(())
    }
}

impl Addresses for Mirror<'_> {
    fn of_array(&mut self, view: &View) -> Result<u64> {
        let span = view.reach(self.past_views);
        let holds = |it: &&Region| it.members.iter().any(|member| member.span == span);
        let region = self.regions.iter().find(holds);
        let region = region.context("the array is no argument of this launch")?;
        Ok(region.buffer + (view.address - region.span.start))
    }

    fn of_tensor_map(&mut self, map: [u8; MAP_BYTES]) -> Result<u64> {
        let address = self.session.machine.allocate("a tensor map", map.into())?;
        self.maps.push(address);
        Ok(address)
    }
}

impl Drop for Mirror<'_> {
    fn drop(&mut self) {
        for &buffer in self.regions.iter().map(|it| &it.buffer).chain(&self.maps) {
            self.session.machine.free(buffer);
        }
    }
}

fn regions_of(
    signature: &Signature,
    arguments: &[Argument],
    past_views: bool,
) -> Result<Vec<Region>> {
    let mut views = signature.named_views(arguments);
    views.sort_by_key(|(_, view)| {
        let span = view.reach(past_views);
        (span.start, span.end)
    });
    let mut regions: Vec<Region> = Vec::new();
    for (name, view) in views {
        let span = view.reach(past_views);
        ensure!(
            view.place == Place::Host && view.layout.is_some(),
            "the runner needs arrays on the host, with their shapes"
        );
        let member = Member {
            name,
            span: span.clone(),
            is_writable: view.is_writable,
        };
        match regions.last_mut() {
            Some(last) if span.start < last.span.end.max(last.allocation_end) => {
                last.span.end = last.span.end.max(span.end);
                last.members.push(member);
            }
            _ => regions.push(Region {
                offset: span.start.wrapping_sub(view.allocation.start),
                allocation_end: if view.allocation.contains(&span.start) {
                    view.allocation.end
                } else {
                    0
                },
                span,
                members: vec![member],
                buffer: 0,
                before: Vec::new(),
            }),
        }
    }
    Ok(regions)
}

impl Region {
    fn name(&self) -> String {
        let names = self.members.iter().map(|it| &it.name);
        names.unique().join(" and ")
    }

    fn check_permissions(&self, after: &[u8]) -> Result<()> {
        let is_writable = |it: &Member| it.is_writable;
        for offset in changes(&self.before, after).flatten() {
            let address = self.span.start + offset as u64;
            let holds = |it: &&Member| it.span.contains(&address);
            let (holder, may_write) = match self.members.iter().find(holds) {
                Some(holder) => (holder, self.members.iter().filter(holds).any(is_writable)),
                // The byte lies between two views of one array.
                None => (&self.members[0], self.members.iter().any(is_writable)),
            };
            let name = &holder.name;
            ensure!(
                may_write,
                "the kernel wrote to `{}`, and that array is read-only; give a copy",
                quoted(name)
            );
        }
        Ok(())
    }
}

/// The runs of bytes that differ. The bytes between them may belong to another view that another thread is writing.
fn changes<'a>(before: &'a [u8], after: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < after.len() && before[at] == after[at] {
            let piece = at..after.len().min(at + PIECE_BYTES);
            let may_skip = at % PIECE_BYTES == 0 && before[piece.clone()] == after[piece.clone()];
            at = if may_skip { piece.end } else { at + 1 };
        }
        let start = at;
        while at < after.len() && before[at] != after[at] {
            at += 1;
        }
        (start < at).then_some(start..at)
    })
}

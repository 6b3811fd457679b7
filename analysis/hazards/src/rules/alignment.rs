//! Finds the known addresses that are misaligned for their copy or their swizzle.

use super::findings::{Finding, Findings};
use crate::hazard::HazardKind;
use crate::trace::{Access, Event, Trace};

pub(super) fn check(trace: &Trace<'_>, findings: &mut Findings) {
    // A tensor copy swizzles by the bits of the address, as a descriptor does, so the two agree wherever a tile starts.
    let is_tensor_load = |it: &Access| it.is_box && it.writes;
    let mut accesses = trace.events.iter().flat_map(Event::accesses);
    let may_swizzle_alike = trace.values.swizzles_addresses || accesses.any(is_tensor_load);
    for event in trace.events.iter().filter(|it| it.start().is_some()) {
        for access in event.accesses() {
            if let Some(mut finding) = misalignment(event, access, trace)
                && !trace.conditions.tests_an_address(event.condition)
            {
                if access.descriptor.is_some() && may_swizzle_alike {
                    finding.is_tolerated = true;
                    finding.cure.insert_str(
                        0,
                        "unless all its accesses swizzle by the address, as tensor copies do, ",
                    );
                }
                findings.add(finding);
            }
        }
    }
}

fn misalignment(event: &Event, access: &Access, trace: &Trace<'_>) -> Option<Finding> {
    let is_known_enough = match access.descriptor {
        Some(_) => access.address.is_known(),
        None => trace
            .values
            .is_aligned(access.address.sum, access.alignment),
    };
    if !is_known_enough {
        return None;
    }
    let mut starts = access
        .threads
        .iter()
        .map(|it| (it, access.start(it, &trace.values)));
    let (start, needed, reason) = if let Some(descriptor) = access.descriptor {
        let (thread, start) = starts.next()?;
        let pattern = descriptor.pattern(thread, &trace.values)?;
        if pattern.allows(start) {
            return None;
        }
        let reason = format!("its swizzle of {} bytes", pattern.width);
        (start, pattern.period, reason)
    } else {
        let (_, start) = starts.find(|(_, start)| start % access.alignment != 0)?;
        (start, access.alignment, "the copy".to_owned())
    };

    let (past, variable) = (start.rem_euclid(needed), access.variable(trace.program));
    let place = match variable {
        _ if !access.address.is_known() => "an address".to_owned(),
        Some(it) if it.start == start => format!("`{}`", it.name),
        Some(it) => format!("`{}{:+}`", it.name, start - it.start),
        None => start.to_string(),
    };
    let cure = match variable {
        Some(it) if it.start % needed != 0 => {
            format!("declare `{}` with `.align {needed}`", it.name)
        }
        _ => format!("use an offset that is a multiple of {needed}"),
    };
    Some(Finding {
        kind: HazardKind::Address,
        is_tolerated: false,
        at: event.spelling,
        other: None,
        claim: format!(
            "starts at {place}, which is {past} bytes past the multiple of {needed} that {reason} needs"
        ),
        cure,
    })
}

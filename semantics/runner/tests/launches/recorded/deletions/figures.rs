//! The tables that compare the tools on the same mutants.

use std::fmt::Write;

use itertools::Itertools;

use super::Trial;
use super::table::Label;

type Question = fn(&Trial) -> bool;

const TOOLS: [(&str, Question); 9] = [
    ("`run`, with an error", |it| it.run.has_error()),
    ("`run`, with an error or a note", |it| !it.run.is_empty()),
    ("`check`, with a warning", |it| it.check.has_error()),
    ("The GPU's result", |it| it.deletion.shows_on_gpu),
    ("racecheck", |it| it.sanitizer[0]),
    ("synccheck", |it| it.sanitizer[1]),
    ("memcheck", |it| it.sanitizer[2]),
    ("Any of those three", |it| it.sanitizer.contains(&true)),
    ("Any of those three, or a hang", |it| {
        it.sanitizer.contains(&true) || it.deletion.hangs_on_gpu
    }),
];

fn table(groups: &[(String, Vec<&Trial>)]) -> String {
    let heads = groups
        .iter()
        .map(|(name, all)| format!("{name} ({})", all.len()));
    let mut text = format!("| | {} |\n", heads.format(" | "));
    writeln!(text, "|---|{}", "--:|".repeat(groups.len())).unwrap();
    for (tool, reports) in TOOLS {
        let cells = groups.iter().map(|(_, all)| {
            let count = all.iter().filter(|it| reports(it)).count();
            let share = 100.0 * count as f64 / all.len().max(1) as f64;
            format!("{count} ({share:.1}%)")
        });
        writeln!(text, "| {tool} | {} |", cells.format(" | ")).unwrap();
    }
    text
}

fn by_source<'a>(trials: &[&'a Trial<'a>]) -> Vec<(String, Vec<&'a Trial<'a>>)> {
    let sources = trials
        .iter()
        .map(|it| (it.deletion.source().to_owned(), *it));
    let groups = sources.into_group_map().into_iter();
    groups.sorted_by(|a, b| a.0.cmp(&b.0)).collect()
}

pub fn figures(trials: &[Trial]) -> String {
    let those = |is_original: bool, label: Label| {
        let kind = |it: &Trial| (it.deletion.is_original(), it.deletion.label);
        let chosen = trials.iter().filter(|it| kind(it) == (is_original, label));
        chosen.collect_vec()
    };
    let mut originals = by_source(&those(true, Label::Harmless));
    originals.push(("Faulty as they are".into(), those(true, Label::Fault)));
    let faulty = those(false, Label::Fault);
    let shown = faulty.iter().copied().filter(|it| it.deletion.shows_on_gpu);
    let deletions = [
        ("Faulty".into(), faulty.clone()),
        ("Faulty, and shown by the GPU".into(), shown.collect()),
        ("Latent".into(), those(false, Label::Latent)),
        ("Harmless".into(), those(false, Label::Harmless)),
    ];
    format!(
        "Launches as they are:\n\n{}\nDeletions:\n\n{}\nFaulty deletions:\n\n{}\n\
         Warnings of `check` that `run` contradicts: {}\n",
        table(&originals),
        table(&deletions),
        table(&by_source(&faulty)),
        trials.iter().filter(|it| it.contradicts_check()).count(),
    )
}

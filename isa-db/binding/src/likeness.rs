//! Which names look most like a misspelt one.

/// No name is as long, and comparing takes time in proportion.
const LONGEST_COMPARED: usize = 200;
const MOST_OFFERED: usize = 3;

/// Up to three of `names` that look most like `text`, best first.
pub fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let text = text
        .chars()
        .take(LONGEST_COMPARED)
        .collect::<String>()
        .to_lowercase();
    let mut ranked = Vec::new();
    for name in names {
        let lowercase = name.to_lowercase();
        let edits = distance(&text, &lowercase);
        let is_part = text.len() > 2 && lowercase.contains(&text);
        let rank = if is_part { edits.min(1) } else { edits };
        ranked.push((rank, edits, name));
    }
    ranked.sort_unstable();
    ranked.dedup();
    ranked.truncate(MOST_OFFERED);
    let best = ranked.first().map_or(0, |&(rank, ..)| rank);
    ranked.retain(|&(rank, ..)| rank <= best + 1);
    ranked
        .into_iter()
        .map(|(.., name)| name.to_owned())
        .collect()
}

/// The number of letters to add, drop, change or swap with a neighbour.
pub fn distance(from: &str, to: &str) -> usize {
    let (from, to): (Vec<char>, Vec<char>) = (from.chars().collect(), to.chars().collect());
    // Row `i` holds the distances from the first `i` letters of `from` to each start of `to`.
    let mut previous: Vec<usize> = (0..=to.len()).collect();
    let mut before_previous = previous.clone();
    let mut row = previous.clone();
    for i in 0..from.len() {
        row[0] = i + 1;
        for j in 0..to.len() {
            let changed = previous[j] + usize::from(from[i] != to[j]);
            row[j + 1] = changed.min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j] {
                row[j + 1] = row[j + 1].min(before_previous[j - 1] + 1);
            }
        }
        std::mem::swap(&mut before_previous, &mut previous);
        std::mem::swap(&mut previous, &mut row);
    }
    previous[to.len()]
}

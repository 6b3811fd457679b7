use std::process::Command;

use crate::support::{ptxgen, root, succeeds};

/// The help of a command and of each below it, by the words that name them.
fn helps(path: Vec<String>) -> Vec<(Vec<String>, String)> {
    let help = succeeds(ptxgen(root()).args(&path).arg("--help"));
    let listing = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listing
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let below = names
        .filter(|name| *name != "help")
        .flat_map(|name| helps([&path[..], &[name.to_owned()]].concat()));
    let mut all: Vec<_> = below.collect();
    all.push((path, help));
    all
}

#[test]
fn every_help_has_examples_and_the_docs_name_every_command() {
    let docs = std::fs::read_to_string(root().join("docs/commands.md")).unwrap();
    let helps = helps(Vec::new());
    assert!(helps.len() > 15);
    for (path, help) in helps {
        let command = format!("ptxgen {}", path.join(" "));
        let (_, examples) = help
            .split_once("Examples:")
            .unwrap_or_else(|| panic!("{command} has no examples"));
        assert!(examples.contains(&command), "{command}: {examples}");
        assert!(
            path.len() != 1 || docs.contains(&format!("`{}", path[0])),
            "docs/commands.md lacks {command}"
        );
    }
}

#[test]
fn bash_completes_a_flag() {
    let script = succeeds(ptxgen(root()).args(["completions", "bash"]));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ptxgen.bash"), script).unwrap();
    let ask = "source ptxgen.bash; COMP_WORDS=(ptxgen query --nee); COMP_CWORD=2; _ptxgen ptxgen --nee query; \
               echo ${COMPREPLY[*]}";
    assert_eq!(
        succeeds(Command::new("bash").args(["-c", ask]).current_dir(&folder)),
        "--needs\n"
    );
}

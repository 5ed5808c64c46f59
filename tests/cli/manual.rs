//! The manual says what the program does.

use crate::sandbox::{PROJECT, Sandbox};

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{PROJECT}/{name}"))
        .unwrap()
        .replace("\r\n", "\n")
}

/// Saves each block whose first line is a comment that names a file, and runs each `rumple` line of a shell block.
/// Gives how many commands ran.
fn follow(name: &str, sandbox: &Sandbox) -> usize {
    let mut commands = 0;
    for block in page(name).split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let first = text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches(['/', '#', ' ']);
        if [".sl", ".toml", ".csv"]
            .iter()
            .any(|extension| first.ends_with(extension))
            && !first.contains(' ')
        {
            sandbox.write(first, text);
        }
        for line in text.lines().filter(|_| language == "sh") {
            let (command, remark) = line.split_once(" # ").unwrap_or((line, ""));
            if let Some(arguments) = command
                .strip_prefix("rumple ")
                .or(command.strip_prefix("cargo run --release -- "))
            {
                // Full-size pictures would make this slow.
                let smaller = if arguments.starts_with("run") && !arguments.contains("--size") {
                    "--size 96x54"
                } else {
                    ""
                };
                let arguments = arguments.replace("--watch", "");
                // The viewer runs until it is stopped; what it is given must run too.
                let arguments = arguments
                    .strip_prefix("view ")
                    .map_or(arguments.clone(), |rest| format!("run {rest} --size 96x54"));
                // A `>` within quotes is no redirection.
                let redirection = arguments
                    .rsplit_once(" > ")
                    .filter(|(_, file)| !file.contains('"'));
                let (arguments, saved) = redirection.unwrap_or((&arguments, ""));
                let said = sandbox.exits(
                    i32::from(remark.starts_with("fails")),
                    &format!("{arguments} {smaller}"),
                );
                if !saved.is_empty() {
                    sandbox.write(saved.trim(), said);
                }
                commands += 1;
            }
        }
    }
    commands
}

#[test]
fn the_commands_of_the_readme_run() {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy("examples");
    assert!(follow("README.md", &sandbox) >= 5);
}

#[test]
fn the_tutorial_runs_in_an_empty_folder() {
    assert!(follow("docs/tutorial.md", &Sandbox::with(&[])) >= 10);
}

#[test]
fn every_flag_and_shot_key_is_in_its_reference() {
    let sandbox = Sandbox::with(&[]);
    let [flags, keys] = ["docs/cli.md", "docs/shots.md"].map(page);
    for subcommand in ["run", "view", "probe", "check", "info", "test", "diff"] {
        let help = sandbox.exits(0, &format!("{subcommand} --help"));
        let named = help
            .lines()
            .filter(|line| line.trim().starts_with('-'))
            .filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")));
        for flag in named.map(|flag| flag.split([',', ';', '[', ']']).next().unwrap()) {
            let key = format!("`{}`", flag[2..].replace('-', "_"));
            assert!(
                flags.contains(flag) || keys.contains(&key),
                "docs/cli.md lacks {flag}"
            );
        }
    }
    for (table, name) in [
        ("", "docs/shots.md"),
        ("[[objects]]", "docs/shots.md"),
        ("[camera]", "docs/shots.md"),
        ("[test]", "docs/testing.md"),
    ] {
        sandbox.write("a.toml", format!("{table}\nnothing_like_any_key = 1"));
        let said = sandbox.exits(2, "run a.toml");
        for key in said
            .split_once("the choices are ")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .split(", ")
        {
            assert!(
                [format!("`{key}`"), format!("[{key}]")]
                    .iter()
                    .any(|form| page(name).contains(form)),
                "{name} lacks {key}"
            );
        }
    }
}

#[test]
fn the_worked_example_becomes_the_plan_that_is_shown() {
    let text = page("docs/architecture.md");
    let block_after = |words: &str| {
        let after = text.split_once(words).unwrap().1;
        let block = after.split_once("```text\n").unwrap().1;
        block.split_once("```").unwrap().0
    };
    let shader = format!("displacement d() {{ {} }}", block_after("This shader,"));
    let sandbox = Sandbox::with(&[("d.sl", &shader)]);
    sandbox.says(0, "info d.sl --plan", block_after("becomes this"));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_are_there() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = pages.chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name)));
    let anchor = |line: &str| {
        let words = line
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for path in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&path).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains(':')) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name("").join(file)
            };
            let has_heading = || {
                let there = std::fs::read_to_string(&target).unwrap();
                there
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{}: {link}",
                path.display()
            );
        }
    }
}

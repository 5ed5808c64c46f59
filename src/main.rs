fn main() -> std::process::ExitCode {
    rumple::cli::main(&Vec::from_iter(std::env::args_os())).into()
}

fn main() -> std::process::ExitCode {
    rumple::cli::main()
}

//! The subcommands that show circuits and traces.

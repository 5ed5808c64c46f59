//! The program, used as people use it.

mod animation;
mod diff;
mod examples;
mod failures;
mod library;
mod manual;
mod pictures;
mod regression;
mod sandbox;
mod shots;

//! Commands and step files, as their users write them.

mod commands;
mod definition;
mod steps;

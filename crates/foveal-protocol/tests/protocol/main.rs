//! Commands and step files, as their users write them.

mod commands;
mod steps;
mod table;

//! Drives the real binary on real Chromium and real applications, and checks what they saw.
//! `scripts/test` installs the browser and the outside pages that these need.
#![cfg(target_os = "linux")]

mod harness;

mod agent;
mod applets;
mod batches;
mod calibrating;
mod chat;
mod clicking;
mod dashboard;
mod desktop;
mod diffing;
mod dragging;
mod editors;
mod entering;
mod faults;
mod file_pickers;
mod files;
mod finding;
mod for_each;
mod grid_leases;
mod jobs;
mod libraries;
mod logging;
mod logins;
mod matching;
mod mcp;
mod miniwob;
mod nearness;
mod ocr;
mod overlays;
mod page_requests;
mod passwords;
mod pictures;
mod pixels;
mod printing;
mod proxy;
mod reading;
mod reaping;
mod replaced_pages;
mod rereading;
mod safety;
mod schema;
mod selecting_text;
mod selenium;
mod sessions;
mod settling;
mod sign_in;
mod steps;
mod stuck;
mod tables;
mod tabs;
mod text_replies;
mod visibility;
mod widgets;

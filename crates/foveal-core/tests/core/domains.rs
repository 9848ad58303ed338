//! What an entry of `--allow-domain` covers.

use foveal_core::domains::Domains;
use foveal_test_support::seeded;
use proptest::prelude::*;

fn list(entries: &str) -> Domains {
    Domains::parse(&Vec::from_iter(entries.split_whitespace().map(String::from))).unwrap()
}

#[test]
fn an_origin_covers_one_host_on_one_port() {
    let domains = list("localhost:3000 https://example.com/ http://[::1]:81 plain.test:80");
    for url in [
        "http://localhost:3000/a",
        "ws://localhost:3000",
        "https://example.com",
        "http://[::1]:81",
        "http://plain.test",
    ] {
        assert!(domains.allows(url), "{url}");
    }
    for url in ["http://localhost:3001", "http://localhost", "http://a.localhost:3000", "http://example.com"]
    {
        assert!(!domains.allows(url), "{url}");
    }
}

#[test]
fn an_entry_with_a_path_a_login_or_a_wildcard_port_is_refused() {
    for entry in [
        "https://example.com/app",
        "example.com/",
        "ada@example.com:80",
        "example.com:*",
        "*.a.test:80",
        "file:///",
    ] {
        assert!(Domains::parse(&[entry.into()]).is_err(), "{entry}");
    }
}

#[test]
fn a_list_is_within_another_that_allows_all_that_it_does() {
    assert!(list("a.example.com example.com:81").is_within(&list("example.com")));
    assert!(list("example.com").is_within(&list("")));
    for wider in ["", "example.com", "example.com:82", "example.com:81 other.test"] {
        assert!(!list(wider).is_within(&list("example.com:81")), "{wider}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_entry_that_is_accepted_is_one_word_that_reads_back_the_same(entry in "(https?://)?[a-c1.*, :\\[\\]-]{1,10}(:[0-9]{1,5})?") {
        if let Ok(domains) = Domains::parse(&[entry]) {
            prop_assert!(!domains.to_string().contains([' ', ',', '*']));
            prop_assert_eq!(list(&domains.to_string()), domains);
        }
    }
}

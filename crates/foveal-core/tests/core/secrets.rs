//! Where a password is found in text, and where it is not.

use foveal_core::secrets::{BeforeEntry, Masker, Secret};
use foveal_test_support::seeded;
use proptest::prelude::*;

fn masker(password: &str, earlier: &[&str]) -> Masker {
    let (mut masker, texts) = (Masker::default(), earlier.iter().map(|&it| it.into()).collect());
    masker.add(Secret::new(password).unwrap(), &BeforeEntry { trees: Vec::new(), texts });
    masker
}

#[test]
fn a_part_of_a_word_or_a_number_is_not_masked() {
    for (password, text) in [
        ("1234", "91234 $1234 $1234.50 555-1234 1234,5 #1234 1234% 01/1234 ORD-1234 12345"),
        ("admin", "administrator sysadmin admin-panel admin_user admin@example.com admin.php Admin"),
        ("hunter2", "hunter25 xhunter2"),
        ("42", "42 rows at 12:42"),
    ] {
        assert_eq!(masker(password, &[]).masked(text), text);
    }
}

#[test]
fn a_whole_value_is_masked_in_any_surroundings() {
    for (password, text, masked) in [
        ("1234", "PIN 1234. p=1234&q %221234%22", "PIN ********. p=********&q %22********%22"),
        ("admin", r#"{"p":"admin"} a\nadmin"#, r#"{"p":"********"} a\n********"#),
        ("hunter2", "パスワードはhunter2です", "パスワードは********です"),
        ("a b&c", "a+b%26c a%2520b%2526c a  b&amp;c", "******** ******** ********"),
        ("100%é😀", r"100%25%c3%a9%F0%9F%98%80 100%\u00e9\ud83d\ude00", "******** ********"),
        ("S3cret-xyz", "It is S3cret-… or …ret-xyz", "It is ********… or …********"),
        ("Pässwort", "?p=P%E4sswort", "?p=********"),
        ("soft\u{ad}hyphen1", "softhyphen1 soft%C2%ADhyphen1", "******** ********"),
        ("917", "cvv=917", "cvv=********"),
    ] {
        assert_eq!(masker(password, &[]).masked(text), masked);
    }
}

#[test]
fn text_that_was_there_before_is_told_from_an_echo_by_its_words() {
    let masker = masker("admin", &["Default password: admin", "admin panel"]);
    assert_eq!(
        masker.masked("Home, admin panel\nDefault password: admin\nWrong password: admin\nadmin"),
        "Home, admin panel\nDefault password: admin\nWrong password: ********\n********"
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_password_is_masked_as_a_url_and_json_write_it(password in "[a-z][ -~é語😀]{2,20}[0-9]") {
        let in_a_url: String = url::form_urlencoded::byte_serialize(password.as_bytes()).collect();
        let masker = masker(&password, &[]);
        prop_assert_eq!(masker.masked(&format!("?p={in_a_url}&")), "?p=********&");
        prop_assert_eq!(masker.masked(&serde_json::json!([password]).to_string()), r#"["********"]"#);
    }

    #[test]
    fn any_text_without_the_password_stays_as_it_is(text in "([%\\\\&…<>\"u25 é]|[0-9a-f]){0,60}") {
        let (masker, mut html) = (masker("pass%word", &[]), text.clone());
        masker.mask_html(&mut html);
        prop_assert_eq!([masker.masked(&text), html], [text.clone(), text]);
    }
}

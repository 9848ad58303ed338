//! Domains, globs and points, on any text.

use foveal_core::domains::Domains;
use foveal_core::geometry::Point;
use foveal_core::text::fits_glob;
use foveal_test_support::seeded;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_domain_covers_whole_labels_only(domain in "[a-w]{1,8}\\.[a-w]{2,4}", label in "[a-w]{1,8}") {
        let domains = Domains::parse(&[domain.to_uppercase()]).unwrap();
        for url in [format!("https://{domain}:8443/"), format!("ws://{label}.{domain}/")] {
            prop_assert!(domains.allows(&url), "{}", url);
        }
        let lookalikes = [
            format!("http://{label}{domain}/"),
            format!("http://{domain}.zzz/"),
            format!("http://{domain}@zzz.zzz/"),
            format!("http://zzz.zzz/{domain}"),
        ];
        for url in lookalikes {
            prop_assert!(!domains.allows(&url), "{}", url);
        }
    }

    #[test]
    fn no_accepted_domain_can_add_a_rule_of_its_own(text in "(.|[a*, .%]){0,12}") {
        for domain in Domains::parse(&[text]).unwrap_or_default().entries() {
            prop_assert!(!domain.to_string().contains([',', ' ', '*', '?']));
        }
    }

    #[test]
    fn a_star_stands_for_any_part_and_nothing_else_does(start in "[^*?]{0,8}", middle in ".{0,8}", end in "[^*?]{0,8}") {
        let text = format!("{start}{middle}{end}");
        let [starred, plain] = [format!("{start}*{end}"), format!("{start}{end}")];
        prop_assert!(fits_glob(&starred, &text));
        prop_assert_eq!(fits_glob(&plain, &text), middle.is_empty());
    }

    #[test]
    fn a_point_is_two_finite_numbers(x in -1e6..1e6, y in -1e6..1e6, junk in "(.|[0-9,.-]|nan|inf){0,8}") {
        prop_assert_eq!(format!("{x}, {y}").parse(), Ok(Point { x, y }));
        prop_assert!(junk.parse::<Point>().map_or(true, |it| it.x.is_finite() && it.y.is_finite()));
    }
}

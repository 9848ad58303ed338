use foveal_agent::calibrate::read_point;

#[test]
fn a_point_is_read_from_any_usual_form() {
    for text in [
        "(40, 25)",
        "40 25",
        "1. The 2D centre (x, y) is at [40.0, 25].",
        "y = 25px, x = 40px",
        "x is 40 and y is 25.",
        "```json\n[{\"point_2d\": [\n40,\n25\n], \"label\": \"square 1\"}]\n```",
        r#"{"box_2d": [20, 30, 30, 50]}"#,
        r#"{"bbox_2d": [30, 20, 50, 30]}"#,
        "<|box_start|>(30,20),(50,30)<|box_end|>",
        r#"<points x1="40" y1="25" alt="it">it</points>"#,
        "Action: click(point='<point>40 25</point>')",
        r#"<tool_call>{"name": "computer_use", "arguments": {"action": "left_click", "coordinate": [40, 25]}}</tool_call>"#,
    ] {
        assert_eq!(read_point(text), Some([40.0, 25.0]), "{text}");
    }
    assert_eq!(read_point("50%, 25%"), Some([0.5, 0.25]));
}

#[test]
fn words_and_stray_numbers_are_no_point() {
    for text in ["", "At the top left.", "1 of 6 squares", "(1, 2, 3)", "nan, inf"] {
        assert_eq!(read_point(text), None, "{text}");
    }
}

//! The HTML report, in Chromium.

use serde_json::{Value, json};

use super::{SAFE, UNSAFE, is_root, with_models, write_manifest};

const HOSTILE: &str = r#"</script><img src=x onerror="document.title=1">&amp;{rows}"#;

/// Uses the page as a person would, and replaces it with what was seen.
const VISIT: &str = r#"<script>{
const all = selector => [...document.querySelectorAll(selector)];
const names = () => all("tbody tr").filter(row => row.offsetHeight > 0).map(row => row.cells[0].innerText);
const click = title => all("th button").find(button => button.innerText === title).click();
const enter = (tag, value, event) => { all(tag)[0].value = value; all(tag)[0].dispatchEvent(new Event(event)); };
const seen = {
  title: document.title, opened: names(), details: all("tbody tr")[0].cells[5].innerText,
  links: all("a").map(link => link.href), curve: all("polyline")[0].points.length,
  fetched: all("[src], link").length + performance.getEntriesByType("resource").length,
};
click("Job"); seen.ascending = names();
click("Job"); seen.descending = names();
click("Seconds"); seen.seconds = all("tbody tr").map(row => Number(row.cells[3].innerText));
enter("input", "Job 1", "input"); seen.searched = names();
enter("input", "", "input"); enter("select", "failed", "change"); seen.failed = names();
seen.counter = all("output")[0].value;
document.body.textContent = "SEEN" + JSON.stringify(seen).replace(/[<>&]/g, c => "\\u00" + c.charCodeAt(0).toString(16)) + "SEEN";
}</script>"#;

#[test]
#[ignore = "needs Chromium; tests/run runs it"]
fn the_report_sorts_filters_links_and_shows_text_as_text() {
    let named = format!("{UNSAFE}b0 {HOSTILE}\n");
    let sandbox = with_models(&[("safe #1?.aag", SAFE), ("unsafe.aag", &named)]);
    let jobs = json!([
        {"model": "in/safe #1?.aag", "name": "job 10"},
        {"model": "in/absent.aag", "name": "job 9"},
        {"model": "in/unsafe.aag", "name": HOSTILE},
    ]);
    write_manifest(&sandbox, "list.json", jobs);
    sandbox.expect(1, "vouch batch list.json -o out");
    sandbox.run("mv out moved");
    sandbox.write(
        "moved/visit.html",
        [sandbox.read("moved/report.html"), VISIT.into()].concat(),
    );
    // Chromium's sandbox does not start as root. Its socket needs a short path, and it resolves no name.
    let run = sandbox.run(&format!(
        "HOME=$PWD TMPDIR=/tmp timeout 120 chromium {} --headless --disable-gpu --disable-quic --no-first-run \
         --disable-background-networking --disable-component-update --disable-sync \
         --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --dump-dom \"file://$PWD/moved/visit.html\"",
        if is_root() { "--no-sandbox" } else { "" }
    ));
    let seen = run
        .stdout
        .split("SEEN")
        .nth(1)
        .and_then(|seen| serde_json::from_str(seen).ok());
    let seen: Value = seen.unwrap_or_else(|| panic!("{run:#?}"));

    assert_eq!(seen["title"], "Vouch: FAILED (1 passed, 1 error, 1 failed)");
    assert_eq!(seen["opened"], json!([HOSTILE, "job 9", "job 10"]));
    assert_eq!(seen["details"], format!("b0 ({HOSTILE}) fails"));
    assert_eq!((&seen["curve"], &seen["fetched"]), (&json!(2), &json!(0)));
    assert_eq!(seen["ascending"], json!([HOSTILE, "job 9", "job 10"]));
    assert_eq!(seen["descending"], json!(["job 10", "job 9", HOSTILE]));
    assert!(
        (seen["seconds"]
            .as_array()
            .unwrap()
            .iter()
            .map(Value::as_f64))
        .is_sorted()
    );
    assert_eq!(seen["searched"], json!(["job 10"]));
    assert_eq!(seen["failed"], json!([HOSTILE]));
    assert_eq!(seen["counter"], "1 of 3 shown");
    let links = seen["links"].as_array().unwrap();
    assert_eq!(links.len(), 4);
    for link in links {
        let (_, path) = link.as_str().unwrap().rsplit_once("/moved/").unwrap();
        assert!(!sandbox.read(&format!("moved/{path}")).is_empty());
    }
}

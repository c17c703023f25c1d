//! Chromium, driven as a person would through its debugging protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Place;

/// The protocol runs over descriptors 3 and 4, so no port is opened. As root Chromium starts only without its sandbox.
/// With extensions it would make a folder in `/usr/lib`, which a regrading in any test would take for a new library.
const START: &str = "exec chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --remote-debugging-pipe --user-data-dir=../profile \
    --disable-extensions $([ \"$(id -u)\" = 0 ] && echo --no-sandbox) 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
}

pub struct Tab(Value);

impl Browser {
    pub fn start(place: &Place) -> Self {
        let mut command = place.program("sh");
        let mut process =
            command.args(["-c", START]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        Self { process, replies, session: None, calls: 0 }
    }

    /// Opens the address in a new tab, and goes on in that.
    pub fn open(&mut self, address: &str) -> Tab {
        self.session = None;
        let target = self.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attach = json!({ "targetId": target, "flatten": true });
        let tab = Tab(self.call("Target.attachToTarget", attach)["sessionId"].take());
        self.switch_to(&tab);
        // Each tab behaves as the one in front, as it would on its own marker's screen.
        self.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        self.resize(1280);
        self.call("Page.navigate", json!({ "url": address }));
        self.wait_for("$('main > *') !== null");
        tab
    }

    pub fn switch_to(&mut self, tab: &Tab) {
        self.session = Some(tab.0.clone());
    }

    pub fn resize(&mut self, width: u32) {
        let screen = json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = Vec::new();
            self.replies.read_until(0, &mut message).unwrap();
            assert_eq!(message.pop(), Some(0), "Chromium has gone");
            let mut reply: Value = serde_json::from_slice(&message).unwrap();
            if reply["id"] == self.calls {
                return reply["result"].take();
            }
        }
    }

    /// The value of an expression, in which `$` and `$$` find elements. Null while the page is loading.
    pub fn get(&mut self, expression: &str) -> Value {
        let finders =
            "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];";
        let request = json!({ "expression": format!("{{ {finders} {expression} }}"), "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply:#}");
        reply["result"]["value"].take()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.get(&format!("$({selector:?}).innerText")).as_str().unwrap().to_owned()
    }

    pub fn wait_for(&mut self, condition: &str) {
        wait_until(condition, || self.get(condition) == true);
    }

    pub fn wait_for_text(&mut self, selector: &str, text: &str) {
        self.wait_for(&format!("$({selector:?})?.innerText.includes({text:?})"));
    }

    pub fn reload(&mut self) {
        self.get("window.isOld = true");
        self.call("Page.reload", json!({}));
        self.wait_for("!window.isOld && $('main > *') !== null");
    }

    pub fn click(&mut self, selector: &str) {
        self.wait_for(&format!("$({selector:?}) !== null"));
        let middle = "scrollIntoView({ block: 'center' }); const box = it.getClientRects()[0]; \
                      [box.x + box.width / 2, box.y + box.height / 2]";
        let point = self.get(&format!("const it = $({selector:?}); it.{middle}"));
        let (x, y) = (&point[0], &point[1]);
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            );
        }
    }

    /// In place of what the field holds.
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.get(&format!("$({selector:?}).focus(); $({selector:?}).select()"));
        self.write(text);
    }

    pub fn write(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
    }

    pub fn press(&mut self, key: &str) {
        // Only a key that would type a line end submits a form.
        let text = if key == "Enter" { "\r" } else { "" };
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key, "text": text }));
    }

    /// The text on each page of a print.
    pub fn print(&mut self, place: &Place) -> Vec<String> {
        let pdf = self.call("Page.printToPDF", json!({}));
        place.file("../print.base64", pdf["data"].as_str().unwrap());
        let printed =
            place.program("sh").args(["-c", "base64 -d ../print.base64 | pdftotext - -"]).output().unwrap();
        String::from_utf8(printed.stdout).unwrap().split_terminator('\x0c').map(str::to_owned).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends in order when its pipe is closed.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "this never came to be: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

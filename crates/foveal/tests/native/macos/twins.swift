// A window whose sheet has twins of its field and button. It logs what it gets to seen.log.
// It takes no argument, since AppKit would try to open that as a document.
import AppKit

func tell(_ line: String) {
    let log = FileHandle(forWritingAtPath: "seen.log")!
    log.seekToEndOfFile()
    log.write(Data((line + "\n").utf8))
    log.closeFile()
}

final class Patch: NSView {
    override func draw(_ dirtyRect: NSRect) {
        NSColor(srgbRed: 1, green: 0, blue: 0, alpha: 1).setFill()
        bounds.fill()
    }

    override func mouseDown(with event: NSEvent) {
        let point = convert(event.locationInWindow, from: nil)
        tell("patch \(point.x < bounds.midX ? "left" : "right") \(event.clickCount)")
    }
}

final class Twins: NSObject, NSApplicationDelegate {
    let window = NSWindow(
        contentRect: NSRect(x: 200, y: 200, width: 480, height: 320),
        styleMask: [.titled, .closable], backing: .buffered, defer: false)
    let sheet = NSWindow(
        contentRect: NSRect(x: 0, y: 0, width: 360, height: 80),
        styleMask: [.titled], backing: .buffered, defer: false)
    let mainName = NSTextField()
    let sheetName = NSTextField()

    func furnish(_ target: NSWindow, _ field: NSTextField, _ action: Selector) {
        field.frame = NSRect(x: 20, y: 20, width: 220, height: 24)
        field.setAccessibilityLabel("Name")
        let button = NSButton(title: "Save", target: self, action: action)
        button.frame = NSRect(x: 260, y: 16, width: 80, height: 32)
        target.contentView!.addSubview(field)
        target.contentView!.addSubview(button)
    }

    func applicationDidFinishLaunching(_ notification: Notification) {
        furnish(window, mainName, #selector(saveMain))
        furnish(sheet, sheetName, #selector(saveSheet))
        let patch = Patch(frame: NSRect(x: 20, y: 200, width: 200, height: 80))
        patch.setAccessibilityElement(true)
        patch.setAccessibilityRole(.image)
        patch.setAccessibilityLabel("Patch")
        window.contentView!.addSubview(patch)

        let bar = NSMenu()
        let file = NSMenu(title: "File")
        file.addItem(withTitle: "Save As…", action: #selector(openSheet), keyEquivalent: "s").target = self
        bar.addItem(withTitle: "Twins", action: nil, keyEquivalent: "").submenu = NSMenu(title: "Twins")
        bar.addItem(withTitle: "File", action: nil, keyEquivalent: "").submenu = file
        NSApp.mainMenu = bar

        window.title = "Twins"
        window.makeKeyAndOrderFront(nil)
        NSApp.activate(ignoringOtherApps: true)
    }

    @objc func openSheet() {
        window.beginSheet(sheet, completionHandler: nil)
    }

    @objc func saveMain() {
        tell("main save \(mainName.stringValue)")
    }

    @objc func saveSheet() {
        tell("sheet save \(sheetName.stringValue)")
        window.endSheet(sheet)
    }
}

let application = NSApplication.shared
let twins = Twins()
application.setActivationPolicy(.regular)
application.delegate = twins
application.run()

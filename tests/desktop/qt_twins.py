"""A Qt 5 window whose dialogs repeat its own names."""

from PyQt5 import QtWidgets as Widgets
from PyQt5.QtCore import Qt, QTimer
from record import record
from twins import COLOURS, MENUS, TABLE_ROWS, Kit


class QtKit(Kit):
    def box(self, is_row, children):
        made = Widgets.QWidget()
        layout = Widgets.QHBoxLayout(made) if is_row else Widgets.QVBoxLayout(made)
        layout.setContentsMargins(2, 2, 2, 2)
        for child in children:
            layout.addWidget(child)
        return made

    def button(self, label, action):
        made = Widgets.QPushButton(label)
        made.clicked.connect(lambda: action(made))
        return made

    def labelled(self, name, control):
        label = Widgets.QLabel(name)
        label.setBuddy(control)
        return self.row(label, control)

    def entry(self):
        made = Widgets.QLineEdit()
        return made, made.text


kit = QtKit()


def dialog(place, modal):
    made = Widgets.QDialog(window, windowTitle="Form")
    Widgets.QVBoxLayout(made).addWidget(kit.form(place, made.close))
    made.exec() if modal else made.show()


def popover(opener):
    made = Widgets.QWidget(opener, Qt.Popup)
    Widgets.QVBoxLayout(made).addWidget(kit.form("popover", made.close))
    made.move(opener.mapToGlobal(opener.rect().bottomLeft()))
    made.show()


def message(_):
    answers = Widgets.QMessageBox
    answer = answers.question(window, "Twins", "Keep the changes?", answers.Discard | answers.Save)
    record(f"message {2 if answer == answers.Save else 1}")


def chooser(_):
    path, _ = Widgets.QFileDialog.getSaveFileName(window, "Export")
    if path:
        record(f"chose {path}")


def later(_):
    QTimer.singleShot(1200, lambda: status.setText("Finished"))


def menu(parent, entries):
    for label, below in entries:
        if below:
            menu(parent.addMenu(label), below)
        else:
            parent.addAction(label, lambda label=label: record(f"menu {label}")).setEnabled(label != "Print")


def controls():
    tick = Widgets.QCheckBox("Subscribe")
    tick.toggled.connect(lambda ticked: record(f"subscribe {ticked}"))
    colour = Widgets.QComboBox()
    colour.addItems(COLOURS)
    colour.currentTextChanged.connect(lambda name: record(f"colour {name}"))
    volume = Widgets.QSlider(Qt.Horizontal, maximum=100)
    volume.valueChanged.connect(lambda value: record(f"volume {value}"))
    secret = Widgets.QLineEdit(echoMode=Widgets.QLineEdit.Password)
    secret.returnPressed.connect(lambda: record(f"password {secret.text()}"))
    return kit.controls(tick, colour, volume, secret, Widgets.QPushButton("Locked", enabled=False))


def table():
    made = Widgets.QTableWidget(TABLE_ROWS, 2, editTriggers=Widgets.QAbstractItemView.NoEditTriggers)
    made.setHorizontalHeaderLabels(["Title", "Size"])
    for number in range(TABLE_ROWS):
        made.setItem(number, 0, Widgets.QTableWidgetItem(f"Item {number}"))
        made.setItem(number, 1, Widgets.QTableWidgetItem(f"{number} kB"))
    made.cellDoubleClicked.connect(lambda place, _: record(f"row {place}"))
    return made


application = Widgets.QApplication(["twins"])
window = Widgets.QMainWindow(windowTitle="Twins")
status = Widgets.QLabel("Idle")

menu(window.menuBar(), MENUS)
far = Widgets.QScrollArea()
far.setWidget(kit.far_buttons())
openers = kit.openers(dialog, popover, message, chooser, later)
window.setCentralWidget(kit.column(kit.form("main"), openers, controls(), kit.row(table(), far), status))
window.resize(640, 420)
window.show()
application.exec()

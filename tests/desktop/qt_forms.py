"""Qt controls whose accessibility objects mislead."""

from PyQt5 import QtWidgets as Widgets
from PyQt5.QtCore import Qt
from record import record


def add(label, widget, signal):
    getattr(widget, signal).connect(lambda value: record(f"{label} {value}"))
    form.addRow(label, widget)
    return widget


application = Widgets.QApplication(["forms"])
window = Widgets.QWidget(windowTitle="Forms")
form = Widgets.QFormLayout(window)
add("Count", Widgets.QSpinBox(keyboardTracking=False), "valueChanged")

cities = Widgets.QComboBox()
cities.addItems([f"City {number}" for number in range(400)])
add("City", cities, "currentTextChanged")

fruit = Widgets.QComboBox(editable=True)
fruit.addItems(["apple", "apricot"])
add("Fruit", fruit, "textActivated")

toppings = Widgets.QListWidget(maximumHeight=50)
Widgets.QListWidgetItem("Olives", toppings).setCheckState(Qt.Unchecked)
form.addRow(toppings)

tree = Widgets.QTreeWidget(maximumHeight=110)
for number in range(30):
    Widgets.QTreeWidgetItem(tree, [f"Leaf {number}"])
tree.itemClicked.connect(lambda item: record(item.text(0)))
form.addRow(tree)

count = Widgets.QToolButton(toolTip="<p style='white-space:pre'>Tally <b>words</b></p>")
count.clicked.connect(lambda: record("Tally"))
form.addRow(count)

wide = Widgets.QCheckBox("Wide")
wide.toggled.connect(lambda ticked: record(f"Wide {ticked}"))
form.addRow(wide)

group = Widgets.QGroupBox("Proxy", checkable=True)
group.toggled.connect(lambda ticked: record(f"Proxy {ticked}"))
Widgets.QVBoxLayout(group).addWidget(Widgets.QPushButton("Wipe"))
form.addRow(group)

sheets = Widgets.QTabBar(maximumWidth=330)
for number in range(12):
    sheets.addTab(f"Sheet {number}")
add("Sheet", sheets, "currentChanged")

documents = Widgets.QMdiArea(minimumWidth=500, minimumHeight=150)
form.addRow(documents)
for name in ["Back", "Front"]:
    button = Widgets.QPushButton(f"Go {name}")
    button.clicked.connect(lambda _, name=name: record(name))
    documents.addSubWindow(button).setGeometry(0, 0, 300, 120)

window.show()
application.exec()

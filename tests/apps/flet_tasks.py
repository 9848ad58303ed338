"""A task form in Flet, which draws on a canvas. It saves to saved.json in the working folder."""

import json
import sys
from pathlib import Path

import flet as ft
import flet.fastapi
import uvicorn


def main(page):
    page.title = "Tasks"
    task, urgent, added = ft.TextField(label="Task"), ft.Checkbox(label="Urgent"), ft.Column()
    priority = ft.Dropdown(label="Priority", options=[ft.dropdown.Option(it) for it in ("Low", "High")])

    def add(_):
        saved = {"task": task.value, "priority": priority.value, "urgent": urgent.value}
        Path("saved.json").write_text(json.dumps(saved))
        added.controls.append(ft.Text(f"Added {task.value}"))
        page.update()

    page.add(task, priority, urgent, ft.FilledButton("Add", on_click=add), added)


uvicorn.run(flet.fastapi.app(main, no_cdn=True), host="127.0.0.1", port=int(sys.argv[1]))

"""A Tk window, which has no tree, with a menu and a dialog that have twins of its Save button."""

import tkinter as tk

from record import record


def ask():
    dialog = tk.Toplevel(window)
    dialog.title("Details")
    dialog.transient(window)
    dialog.geometry(f"+{window.winfo_x() + 260}+{window.winfo_y() + 40}")
    name, is_gift = tk.StringVar(value="Draft"), tk.BooleanVar()

    def save():
        record(f"dialog {name.get()} {is_gift.get()}")
        dialog.destroy()

    tk.Label(dialog, text="Name").grid(row=0, column=0, padx=8, pady=8)
    tk.Entry(dialog, textvariable=name, background="white").grid(row=0, column=1, padx=8)
    tk.Checkbutton(dialog, text="Gift wrap", variable=is_gift).grid(row=1, column=1, sticky="w")
    tk.Button(dialog, text="Save", command=save).grid(row=2, column=1, pady=8)


window = tk.Tk()
window.geometry("240x160+200+200")
bar = tk.Menu(window)
menu, recent = tk.Menu(bar, tearoff=False), tk.Menu(bar, tearoff=False)
bar.add_cascade(label="File", underline=2, menu=menu)
menu.add_command(label="Save", command=lambda: record("menu"))
menu.add_command(label="Print", state="disabled")
menu.add_cascade(label="Recent", menu=recent)
for file in ["Report 13", "Report 18"]:
    recent.add_command(label=file, command=lambda it=file: record(it))
window.config(menu=bar)
tk.Button(window, text="Details", command=ask).pack(pady=12)
tk.Button(window, text="Save", command=lambda: record("window")).pack()
window.mainloop()

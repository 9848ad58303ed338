"""An order form in Streamlit. It saves to saved.json in the working folder."""

import datetime
import json
from pathlib import Path

import streamlit as st

st.title("Orders")
order = {
    "customer": st.text_input("Customer"),
    "quantity": st.number_input("Quantity", 0, 100, 1),
    "city": st.selectbox("City", ["Lisbon", "Porto", "Faro"]),
    "tags": st.multiselect("Tags", ["gift", "rush", "fragile"]),
    "discount": st.slider("Discount", 0, 50, 10),
    "delivery": str(st.date_input("Delivery", datetime.date(2027, 1, 5))),
    "wrap": st.toggle("Wrap"),
    "size": st.radio("Size", ["S", "M", "L"], horizontal=True),
    "note": (note := st.file_uploader("Note")) and note.getvalue().decode(),
}
if st.button("Save"):
    Path("saved.json").write_text(json.dumps(order))
    st.success("Saved order")
st.dataframe({"sku": [f"A{row}" for row in range(5)], "stock": [row * 7 for row in range(5)]})

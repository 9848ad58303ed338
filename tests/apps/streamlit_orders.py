"""An order form in Streamlit. It saves to saved.json in the working folder."""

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
    "wrap": st.toggle("Wrap"),
    "size": st.radio("Size", ["S", "M", "L"], horizontal=True),
}
if st.button("Save"):
    Path("saved.json").write_text(json.dumps(order))
    st.success("Saved order")

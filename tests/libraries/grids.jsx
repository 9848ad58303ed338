// The same rows in grids that draw only the rows and columns in view. The URL's hash chooses one.
import { DataGrid } from "@mui/x-data-grid";
import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { Table } from "antd";
import { mount } from "./shared/react.js";

const FIELDS = [..."abcdefghijkl"];
const rows = Array.from({ length: 100 }, (_, id) => ({
  id,
  ...Object.fromEntries(FIELDS.map((field) => [field, `${field}${id}`])),
}));
const columns = FIELDS.map((field) => ({ field, headerName: field.toUpperCase(), width: 200 }));
const root = document.getElementById("root");
root.style.cssText = "width: 900px; height: 500px";

if (location.hash === "#ag") {
  ModuleRegistry.registerModules([AllCommunityModule]);
  createGrid(root, { rowData: rows, columnDefs: [{ ...columns[0], pinned: "left" }, ...columns.slice(1)] });
} else if (location.hash === "#mui") {
  mount(<DataGrid rows={rows} columns={columns} />);
} else {
  const own = columns.map(({ field, headerName, width }) => ({ dataIndex: field, title: headerName, width }));
  mount(
    <Table
      virtual={location.hash === "#antd-virtual"}
      rowKey="id"
      dataSource={rows}
      columns={own}
      pagination={false}
      scroll={{ x: 2400, y: 400 }}
    />,
  );
}

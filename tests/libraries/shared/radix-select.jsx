import { Label, Select } from "radix-ui";
import { chose } from "./record.js";
import { chevron, tick } from "./shadcn.jsx";
import "./radix.css";

/** A labelled Radix Select, put together as shadcn/ui does it. `adorn` gives what precedes an option's text. */
export const RadixSelect = ({ place, label, options, adorn }) => (
  <div className="field">
    <Label.Root htmlFor="select">{label}</Label.Root>
    <Select.Root onValueChange={(value) => chose(place, label, value)}>
      <Select.Trigger id="select" className="select">
        <Select.Value placeholder="Pick one" />
        <Select.Icon asChild>{chevron}</Select.Icon>
      </Select.Trigger>
      <Select.Portal>
        <Select.Content className="popup options" position="popper" sideOffset={4}>
          <Select.Viewport>
            {options.map((option) => (
              <Select.Item key={option} value={option} className="item">
                <Select.ItemText>
                  {adorn?.(option)}
                  {option}
                </Select.ItemText>
                <Select.ItemIndicator asChild>{tick}</Select.ItemIndicator>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  </div>
);

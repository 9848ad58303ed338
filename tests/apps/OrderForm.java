import java.awt.GridLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.swing.*;

/** A Swing form with a field and a list. Its menu saves both to order.txt. */
public class OrderForm {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(OrderForm::show);
    }

    static void show() {
        var frame = new JFrame("Order");
        var name = new JTextField(20);
        var size = new JComboBox<>(new String[] {"Small", "Medium", "Large"});
        frame.setLayout(new GridLayout(0, 2));
        addLabelled(frame, "Name", name);
        addLabelled(frame, "Size", size);
        frame.setJMenuBar(new JMenuBar());
        var file = frame.getJMenuBar().add(new JMenu("File"));
        var save = new JMenu("Save");
        file.add("Open");
        file.add(save);
        save.add("As Picture");
        save.add("As Text").addActionListener(event -> {
            try {
                Files.writeString(Path.of("order.txt"), name.getText() + ", " + size.getSelectedItem());
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        });
        frame.pack();
        frame.setVisible(true);
    }

    static void addLabelled(JFrame frame, String text, JComponent control) {
        var label = new JLabel(text);
        label.setLabelFor(control);
        frame.add(label);
        frame.add(control);
    }
}

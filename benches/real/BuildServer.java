import java.nio.file.Files;
import java.nio.file.Path;

/** Compiles small modules again and again in one JVM, as a build server does, into one profile. */
public class BuildServer {
    public static void main(String[] arguments) throws Exception {
        for (int run = 0; run < Integer.parseInt(arguments[1]); run++) {
            Path classes = Files.createDirectories(Path.of("module" + run % 60, "classes"));
            Path source = classes.resolveSibling("Module.scala");
            Files.writeString(source, "class Counter(step: Int):\n  def next(n: Int) = n + step + " + run);
            String[] flags = {
                "-usejavacp", "-Yprofile-enabled", "-Yprofile-destination", arguments[0],
                "-d", classes.toString(), source.toString()
            };
            if (dotty.tools.dotc.Main.process(flags).hasErrors()) System.exit(1);
        }
    }
}

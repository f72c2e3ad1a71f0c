import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Phaser;

/** The cases of tests/cli/languages.bats, which says what each must do. */
public final class Cases {
    private Cases() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        long[] innerNs = new long[1];
        long outerNs = System.nanoTime();
        Leap.measure("timed", caliper -> {
            long startNs = System.nanoTime();
            Thread.sleep(300);
            caliper.work = 12_000_000_000L;
            innerNs[0] = System.nanoTime() - startNs;
        });
        outerNs = System.nanoTime() - outerNs;
        System.out.println(innerNs[0] / 1e9 + " " + outerNs / 1e9);

        try {
            Leap.measure("thrown", caliper -> {
                throw new IOException();
            });
            throw new AssertionError("the exception did not go on");
        } catch (IOException expected) {
            Leap.measure("cleanup", caliper -> Thread.currentThread().interrupt());
            Thread.interrupted();
        }
        Leap.measure("warm", caliper -> caliper.warmup = true);
        Leap.measure("given-up", caliper -> caliper.failed = true);
        Leap.measure("both", caliper -> caliper.warmup = caliper.failed = true);

        String tags = new String(Files.readAllBytes(Path.of("tags")), StandardCharsets.UTF_8);
        for (String tag : tags.split("\\|", -1)) {
            Leap.measure(tag, caliper -> {});
        }

        Phaser allOpen = new Phaser(8);
        String longTag = Character.toString(0x1f600).repeat(2000);
        for (int i = 0; i < 8; i++) {
            new Thread(() -> Leap.measure("task", task -> {
                allOpen.arriveAndAwaitAdvance();
                for (int k = 0; k < 25; k++) {
                    Leap.measure(longTag, caliper -> Thread.yield());
                }
            })).start();
        }
    }
}

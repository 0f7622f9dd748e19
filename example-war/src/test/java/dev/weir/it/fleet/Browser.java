package dev.weir.it.fleet;

import static java.time.Duration.ofSeconds;

import dev.weir.testing.Local;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Chromium, which can reach this machine alone. Screenshots are left in {@code target}. */
final class Browser implements AutoCloseable {
    /** Leads to loopback. Unlike that address it is no secure context, so the browser behaves as on plain HTTP. */
    static final String PLAIN_HOST = "shop.test";

    final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP " + PLAIN_HOST + " " + Local.HOST + ", MAP * ~NOTFOUND, EXCLUDE "
                                + Local.HOST);
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        driver.manage().timeouts().implicitlyWait(ofSeconds(10));
        driver.manage().window().setSize(new Dimension(1240, 1700));
    }

    private static File onPath(String program) {
        return new File(Local.run("sh", "-c", "command -v " + program).strip());
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    WebElement button(String label) {
        return driver.findElement(By.xpath("//button[.='" + label + "' or @aria-label='" + label + "']"));
    }

    void press(String label) {
        button(label).click();
    }

    /** Replaces a field's text, and presses Enter. */
    void enter(String selector, String text) {
        find(selector).clear();
        find(selector).sendKeys(text, org.openqa.selenium.Keys.ENTER);
    }

    void choose(String select, String option) {
        find(select)
                .findElement(By.xpath("option[starts-with(., '" + option + "')]"))
                .click();
    }

    String text(String selector) {
        return find(selector).getText();
    }

    /** Returns all that the element says once it has this text. */
    String awaitText(String selector, String text) {
        String[] last = {""};
        try {
            Local.await(selector + " shows " + text, ofSeconds(20), () -> {
                last[0] = text(selector);
                return last[0].contains(text);
            });
        } catch (AssertionError e) {
            screenshot("failure-" + System.nanoTime());
            throw new AssertionError(e.getMessage() + "; it shows: " + last[0], e);
        }
        return last[0];
    }

    void openExample(String base) {
        driver.get(base + "/");
        // These two lines push the buttons down when they arrive, and a click at that moment would miss.
        Local.await(
                "the page's first answers",
                ofSeconds(20),
                () -> !text("#who").isEmpty() && !text("#store").isEmpty());
    }

    void signIn(String base, String user) {
        openExample(base);
        choose("[name=username]", user);
        press("Sign in");
        awaitText("#who", "Signed in as " + user);
    }

    void dark(boolean dark) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", dark ? "dark" : "light"))));
    }

    void screenshot(String name) {
        Local.io(() -> Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES)));
    }

    @Override
    public void close() {
        driver.quit();
    }
}

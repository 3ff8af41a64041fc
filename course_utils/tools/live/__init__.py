"""Real services behind the mock tools' signatures. COURSE_TOOLS=live turns them on."""

"""The fixed words of the app's pages."""

from functools import cache

from epivane.core.messages.message import Message


@cache
def words() -> dict[str, Message]:
    return {
        "language": Message("app.language", "Language"),
        "projects": Message("app.projects", "Projects"),
        "welcome": Message("app.welcome", "From your file to this week's bulletin"),
        "promise": Message(
            "app.promise",
            "Forecasts and outbreak alerts from the surveillance file that you already have. It "
            "stays on this computer.",
        ),
        "drop": Message("app.drop", "Drop one or more files here"),
        "drop_next": Message("app.drop_next", "Drop the next export here"),
        "drop_more": Message("app.drop_more", "Drop more files here"),
        "next_export": Message("app.next_export", "Add the next export"),
        "wrong_file": Message("app.wrong_file", "This is the wrong file"),
        "stuck": Message(
            "app.stuck",
            "Below, you can remove the file at fault, drop a corrected one, or change a setting.",
        ),
        "doubt_older": Message(
            "app.doubt_older",
            "The new file ends before the data that you had, and was added to it. If it is the "
            "wrong file, remove it below.",
        ),
        "doubt_partial": Message(
            "app.doubt_partial",
            "The new file lacks some of your places or diseases, whose earlier data is kept. Add "
            "their files, or make the bulletin without their latest reports.",
        ),
        "doubt_renamed": Message(
            "app.doubt_renamed",
            "The new file has new names and lacks some old ones. If a place was renamed or split, "
            "join the names with `rename` under Settings, or it is estimated twice.",
        ),
        "doubt_gap": Message(
            "app.doubt_gap",
            "There is a gap between the data that you had and the new file. Add the missing "
            "export, or make the bulletin without it.",
        ),
        "doubt_noted": Message(
            "app.doubt_noted",
            "The new file raises a warning. Read it before you make the bulletin.",
        ),
        "new_files": Message(
            "app.new_files", "The files have changed since the last bulletin was made."
        ),
        "doubt_unrelated": Message(
            "app.doubt_unrelated",
            "The new file has no place and disease in common with the data that you had. If it is "
            "the wrong file, remove it below.",
        ),
        "kinds": Message(
            "app.kinds", "Excel, CSV or a DHIS2 export: a table of counts, or a list of cases."
        ),
        "choose": Message("app.choose", "Choose files"),
        "send": Message("app.send", "Send"),
        "reading": Message("app.reading", "Reading…"),
        "example": Message("app.example", "Try the example"),
        "no_bulletin": Message("app.no_bulletin", "No bulletin yet"),
        "data": Message("app.data", "Data"),
        "bulletin": Message("app.bulletin", "Bulletin"),
        "compare": Message("app.compare", "Compare models"),
        "question": Message("app.question", "A question about your file"),
        "change_title": Message("app.change_title", "Change a decision"),
        "answer": Message("app.answer", "Use this answer"),
        "keep": Message("app.keep", "Leave it as it is"),
        "understood": Message("app.understood", "How your data was understood"),
        "likeliest": Message(
            "app.likeliest", "How your data would be read by the likeliest choice"
        ),
        "first_rows": Message("app.first_rows", "The first rows"),
        "files": Message("app.files", "Files"),
        "remove": Message("app.remove", "Remove"),
        "make": Message("app.make", "Make the bulletin"),
        "decisions": Message("app.decisions", "What was decided about the files"),
        "change": Message("app.change", "Change"),
        "forget": Message("app.forget", "Forget my answers"),
        "extras": Message("app.extras", "A map, populations, rules and thresholds"),
        "optional": Message("app.optional", "All are optional."),
        "add": Message("app.add", "Add a file"),
        "settings": Message("app.settings", "Settings"),
        "more_settings": Message("app.more_settings", "More settings"),
        "automatic": Message("app.automatic", "Automatic"),
        "choice_true": Message("app.yes", "Yes"),
        "choice_false": Message("app.no", "No"),
        "choice_day": Message("app.day", "Day"),
        "choice_week": Message("app.week", "Week"),
        "choice_month": Message("app.month", "Month"),
        "choice_zero": Message("app.zero", "No cases"),
        "choice_missing": Message("app.not_reported", "Not reported"),
        "choice_sum": Message("app.sum", "Add them up"),
        "choice_last": Message("app.last", "Keep the last"),
        "lines": Message("app.lines", "One on each line."),
        "save": Message("app.save", "Save the settings"),
        "name": Message("app.name", "Name of the project"),
        "working_forecast": Message("app.working_forecast", "Making the bulletin…"),
        "working_compare": Message("app.working_compare", "Comparing the models…"),
        "cancel": Message("app.cancel", "Cancel"),
        "earlier": Message("app.earlier", "Latest period"),
        "download": Message("app.download", "Download"),
        "html": Message("app.html", "Web page"),
        "word": Message("app.word", "Word"),
        "excel": Message("app.excel", "Excel"),
        "alone": Message("app.alone", "Open on its own"),
        "uncompared": Message(
            "app.uncompared",
            "This bulletin is not compared with the one before, whose places or periods differ or"
            " whose files were changed.",
        ),
        "compare_lead": Message(
            "app.compare_lead",
            "Each model forecasts the recent past of your data from what came before, and they "
            "are ranked by how close they came. The report is in English.",
        ),
        "compare_start": Message("app.compare_start", "Compare"),
        "compare_slow": Message("app.compare_slow", "Neural networks can take several minutes."),
        "compare_other": Message("app.compare_other", "Other models"),
        "compare_again": Message("app.compare_again", "Compare again"),
        "delete_bulletin": Message("app.delete_bulletin", "Delete a bulletin"),
        "delete": Message("app.delete", "Delete this project"),
        "delete_warning": Message(
            "app.delete_warning",
            "Its uploads and all its bulletins are deleted from this computer for good. Your "
            "original files are not touched.",
        ),
        "delete_confirm": Message("app.delete_confirm", "Delete for good"),
        "home": Message("app.home", "Back to the projects"),
        "offline": Message(
            "app.offline", "epivane is not running any more. Start it again: your project is safe."
        ),
        "no_script": Message(
            "app.no_script", "This page needs JavaScript for its charts and its progress."
        ),
    }

#include "core/base/Text.h"
#include "core/compare/ComparisonOutput.h"
#include "core/investigation/Workspace.h"
#include "core/results/Replanning.h"
#include "core/results/Stored.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <filesystem>

namespace ts::test::stored_files_test {

namespace {

/// JSON is written with single quotes here, as moc cannot read raw strings that are full of double ones.
std::string doubleQuoted(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
}

} // namespace

class StoredFilesTest : public QObject {
    Q_OBJECT

    Scratch m_folder;
    std::vector<Problem> m_warnings;

    /// A workspace with no sources and these further members.
    Investigation read(const std::string& members) {
        const std::string text =
            doubleQuoted("{'tensorscope_workspace': 1, 'sources': [], 'notes': []") + members + "}";
        return readWorkspace(m_folder.write("w.tensorscope", text), m_warnings);
    }
    static std::string commandOf(const Requests& requests) {
        Words words;
        for (const ChangedOption& option : changedOptions(requests))
            words.insert(words.end(), option.arguments.begin(), option.arguments.end());
        return join(words, " ");
    }
    /// The stored result, after `change` has edited its JSON.
    static results::SavedResult storedResultWith(const std::function<void(Json& request, Json& row)>& change) {
        Json json =
            Json::parse(results::resultJson(results::readResult(*openDump(TENSORSCOPE_STORED "/result-1.h5"))), {});
        Json request = json["request"];
        Json rows = Json::list();
        for (Json row : json["pairs"].items()) {
            change(request, row);
            rows.append(row);
        }
        json.set("request", request);
        json.set("pairs", rows);
        JsonWriter text;
        text.write(json);
        return results::parseResult(text.finish(), "r.h5");
    }

private slots:
    void init() { m_warnings.clear(); }

    void keepsEveryDigitAndTheOrderOfMembers() {
        const std::string text =
            doubleQuoted("{'z': [18446744073709551617, -0.0, 1e-320, 'nan'], 'a': {'é\\u0001': true}, 'n': null}");
        const Json json = Json::parse(text, {});
        JsonWriter again;
        again.write(json);
        CHECK_TEXT(
            again.finish(),
            doubleQuoted("{'z': [18446744073709551617, -0.0, 1e-320, 'nan'], 'a': {'é\\u0001': true}, 'n': null}") +
                "\n");
        QVERIFY(std::isnan(json["z"][3].number()) && json["absent"]["deeper"][7].isNull());
    }

    void refusesWhatIsNoStrictJson() {
        for (const char* text : {"", "{", "{'a': 1,}", "{'a': }", "{'a': 1} 2", "{'a': 1-2}", "[NaN]"})
            CHECK_CONTAINS(errorOf([text] { Json::parse(doubleQuoted(text), "w.json"); }), "w.json: byte ");
    }

    void keepsEveryOptionInAWorkspace() {
        Investigation investigation;
        for (const Analysis& analysis : analysesOf(investigation.requests)) {
            for (const Option& option : analysis.options) {
                if (option.flag.empty())
                    continue;
                const Json before = option.field.get();
                const Words choices = option.field.choices;
                for (const Words& words :
                     {Words{m_folder.write("names.map", "a => b\n")}, Words{"a=t h"}, Words{"3"}, Words{"0.5"},
                      Words{"true"}, Words{"false"}, Words{choices.empty() ? "" : choices.front()},
                      Words{choices.empty() ? "" : choices.back()}, Words{"(?<loss>.)"}, Words{"a", "rel < 1"}}) {
                    Requests tried = investigation.requests;
                    if (std::ssize(words) != std::max(option.field.wordCount, 1) || option.field.get() != before)
                        continue;
                    if (!errorOf([&] {
                             option.field.take(words);
                             investigation.requests.check();
                         }).empty())
                        investigation.requests = tried;
                }
                QVERIFY2(option.field.get() != before, option.flag.c_str());
            }
        }
        const std::string path = m_folder.path("all.tensorscope");
        m_folder.write("all.tensorscope", workspaceText(investigation, path));
        QVERIFY(readWorkspace(path, m_warnings).requests == investigation.requests && m_warnings.empty());
    }

    void seesADumpAsTheFirstReleaseDid() {
        const Scratch folder;
        const TensorPtr x = tensorOf({2}, {1, 2});
        folder.write("hook/TP0_PP0_Rank0_pid1/Pass00000.pt", torchFile({{"model.norm", x}}));
        folder.write("hook/TP0_PP0_Rank0_pid1/Pass00001.pt", torchFile({{"model", x}, {"model.norm", x}}));
        const DumpPtr hook = results::asFirstReleaseRead(*openDump(folder.path("hook")));
        CHECK_TEXT(hook->entries.at(1).name, "model");
        QCOMPARE(hook->entries[1].place->step, 1);

        const std::string own = folder.write("run/x.npy", npyFile(*x));
        folder.write("store/y.npy", npyFile(*x));
        std::filesystem::create_directory_symlink("../store", folder.path("run/latest"));
        QCOMPARE(results::asFirstReleaseRead(*openDump(folder.path("run")))->files, std::vector{own});
    }

    /// These values are fixed for good, whatever the defaults become.
    void takesAnAbsentKeyAsTheFirstReleaseDid() {
        Requests requests = read("").requests;
        std::string values;
        for (const Analysis& analysis : analysesOf(requests))
            for (const Option& option : analysis.options)
                if (const std::string text = option.field.text(); !text.empty() && text != "false")
                    values += option.key + "=" + text + " ";
        CHECK_TEXT(values,
                   "judge=threshold step_offset=0 pair=names keep_masks=true padding=none keep_positions=true "
                   "plain_logits=true "
                   "ignore_settings=true dequantise=no kind=auto axis=-1 group=row loss_scale=1 allowance=fixed "
                   "rtol=0.01 atol=0 eval_edge=641 ");
    }

    void readsTheSpellingsOfTheFirstRelease() {
        const Investigation investigation = read(doubleQuoted(
            ","
            "'pairing': {'map': 'a => b', 'dims': '#why\\n\\ntarget: q=t h[tp]', 'per_rank': true, 'concat_steps': "
            "false},"
            "'views': {'compare': {'options': {'threshold': 0.05}, 'pair': 'q'},"
            "'rotate': {'options': {'axis': -2, 'block': 16, 'group': 0, 'kind': 'pow2', 'quant': 'int8', 'seed': 7}},"
            "'accuracy': {'options': {'format': 'bf16', 'input': 2, 'loss_scale': '2^10'}},"
            "'curves': {'options': {'smoothing': 100}},"
            "'trace': {'rank': 'Rank 1', 'step': 'Step 2', 'phase': ''}}"));
        CHECK_TEXT(commandOf(investigation.requests),
                   "--judge threshold --threshold 0.05 --pair names --target-dims q=t h[tp] --per-rank --keep-masks "
                   "--padding none "
                   "--keep-positions --plain-logits --ignore-settings --no-dequantise "
                   "--kind pow2 --axis "
                   "-2 --block 16 --seed 7 "
                   "--quant int8 --group tensor --loss-scale 1024 --as bf16 --allowance fixed --smooth 0.999 --rank 1 "
                   "--step 2");
        CHECK_TEXT(investigation.requests.compare.dimsText(), "# why\ntarget: q=t h[tp]");
        CHECK_TEXT(investigation.requests.compare.mapText + investigation.views["compare"]["pair"].text(), "a => bq");
        QVERIFY(investigation.requests.accuracy.input == AccuracyInput::BaselineDump && m_warnings.empty());
    }

    void passesOverUnknownKeysAndNamesABadValue() {
        const Investigation investigation = read(doubleQuoted(
            ", 'later': [1], 'views': {'watch': {},"
            "'compare': {'options': {'judge': 'cause', 'strict': true, 'threshold': 'high', 'exclude': '('}}}"));
        CHECK_TEXT(commandOf(investigation.requests),
                   "--strict --pair names --keep-masks --padding none --keep-positions --plain-logits "
                   "--ignore-settings --no-dequantise --allowance fixed");
        QCOMPARE(m_warnings.size(), 2);
        CHECK_CONTAINS(m_warnings[1].text(), "the option 'exclude' of compare");
        CHECK_CONTAINS(m_warnings[0].text(), "the option 'threshold' of compare: 'high' is not a number");
    }

    void opensAResultThatLacksAMetricOrAnOption() {
        const results::SavedResult result = storedResultWith([](Json& request, Json& row) {
            request.take("per_rank");
            request.set("judge", "cause");
            row.take("cosine");
            row.set("kl", 0.5);
        });
        const Json pair = Json::parse(comparisonJson(result.comparison), {})["pairs"][1];
        QVERIFY(pair.member("cosine").isNull() && pair["rmse"].number() > 0);
        const Table table = pairTable(result.comparison.rows);
        QVERIFY(std::ranges::find(table.columns, "cosine", &Column::key)->cell(1).isEmpty());
    }

    void refusesAResultThatLacksWhatIdentifiesARow() {
        CHECK_CONTAINS(errorOf([] { storedResultWith([](Json&, Json& row) { row.take("status"); }); }),
                       "'status' is missing");
    }
};

const Registered<StoredFilesTest> registered;

} // namespace ts::test::stored_files_test

#include "StoredFilesTest.moc"

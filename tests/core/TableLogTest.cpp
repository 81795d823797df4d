#include "core/logs/LogPath.h"
#include "tests/support/LogText.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"

namespace ts::test::table_log_test {

using namespace ts::logs;

class TableLogTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Runs read(const std::string& content, const logs::ReadOptions& options = {}) const {
        return *LogPath(m_folder.write("log", content), {}, options).update();
    }

private slots:
    void readsRows_data() {
        QTest::addColumn<QString>("content");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const char* content, const char* expected) {
            QTest::newRow(name) << content << expected;
        };
        add("groups between tabs", "step\ta\n500\t2.5\n1,000\t1,234.5\n", "a 500:2.5 1000:1234.5");
        add("groups between semicolons", "sep=;\nStep;a\n500;2,5\n1.000;1.234\n", "a 500:2.5 1000:1234");
        add("groups in quotes", "step,a\n\"1,000\",2.5\n", "a 1000:2.5");
        add("groups by spaces", "step;a\n1\u202F000;\u22121 234,5\n", "a 1000:-1234.5");
        add("a comma that may be either", "step\ta\n1\t1,234\n", "a 1:1.234; !line 2");
        add("three decimals", "step,a\n1.000,1.234\n", "a 1:1.234");
        add("a quoted newline", "step,a,\"my\nnote\"\n1,2,\"x\ny\"\n2,3,z\n", "a 1:2 2:3");
        add("a title, units and empty rows", "Run, first\n,,\nGlobal Step,a,b\n,s,ms\n,,\n1,2,3,\n", "a 1:2; b 1:3");
        add("NumPy's header", "# step,a\n1,2\n", "a 1:2");
        add("Markdown", "| step | a |\n|---|---|\n| 1 | 2 |\n", "a 1:2");
        add("tags and values", "step,tag,value\n1,a,2\n1,b,3\n2,a,4\n", "a 1:2 2:4; b 1:3");
        add("tags in JSON", R"({"step": 1, "metric": "a", "value": 2})", "a 1:2");
        add("a later header", "step,a\n1,2\nb,step,a\n5,2,3\n", "a 1:2 2:3; b 2:5");
        add("rows above the header", "1,2\nstep,a\n2,3\n", "a 2:3; !line 1");
        add("mostly rows that do not fit", "step,a\n0,0,0\n1,2\n2,3,4\n3,4,5\n4,5,6\n", "a 1:2; !line 2");
        add("the same with no step", "a,b\n1,2\n2,3,4\n3,4,5\n", "a 0:1; b 0:2; !line 3");
        add("Windows' spellings", "step,a\n1,-nan(ind)\n2,1.#QNAN0\n3,-1.#IND\n4,1.#INF\n",
            "a 1:nan 2:nan 3:nan 4:inf");
        add("the same in JSON", "{\"step\":1,\"a\":-nan(ind)}\n{\"step\":2,\"a\":-1.#INF}\n", "a 1:nan 2:-inf");
        add("printed cells", "step,a\n1,tensor(2.5)\n2,\"tensor(nan, device='cuda:0')\"\n", "a 1:2.5 2:nan");
        add("text among numbers", "step,a,note\n1,n/a,x\n2,3,y\n3,#DIV/0!,z\n", "a 2:3; !line 4");
        add("the same among JSON's",
            "{\"a\":\"focal\"}\n{\"step\":1,\"a\":\"tensor(2.)\"}\n\n{\"step\":2,\"a\":\"?\"}\n", "a 1:2; !line 4");
        add("a NaN in a list", R"({"step": 1, "a": 2, "b": [1, NaN]})", "a 1:2; !line 1");
        add("a NaN with no step", "{\"step\":1,\"a\":2}\n{\"b\":NaN}\n", "a 1:2; !");
        add("a spreadsheet's days", "step,timestamp,a\n1,45352.5,2\n", "a 1:2; !line 2");

        add("blank to the end", "step,a,b\n1,1,1\n2,2,1\n3,,1\n4,,1\n",
            "a 1:1 2:2 3:missing 4:missing; b 1:1 2:1 3:1 4:1");
        add("blank once", "step,a\n1,1\n2,2\n3,3\n4,\n5,5\n", "a 1:1 2:2 3:3 4:missing 5:5");
        add("null", "{\"step\":1,\"loss\":1}\n{\"step\":2,\"loss\":null}\n", "loss 1:1 2:missing");
        add("a blank tagged value", "step,tag,value\n1,a,1\n2,a,2\n3,b,1\n3,a,\n", "a 1:1 2:2 3:missing; b 3:1");
        add("a loss that is always blank", "step,loss,a\n1,,1\n2,,1\n", "a 1:1 2:1; !");
        add("blank early in a full column", "step,a\n1,1\n2,\n3,1\n4,1\n5,1\n6,1\n7,1\n8,1\n9,1\n",
            "a 1:1 2:missing 3:1 4:1 5:1 6:1 7:1 8:1 9:1");
        add("a norm that starts blank", "step,grad_norm\n1,\n2,\n3,1\n4,1\n5,1\n", "grad_norm 3:1 4:1 5:1; !");
        add("a norm that is always blank", "step,grad_norm,a\n1,,1\n2,,1\n", "a 1:1 2:1; !");
        add("pandas' columns", R"({"step":{"0":5,"1":6},"loss":{"0":2,"1":null}})", "loss 5:2 6:missing");
        add("pandas' split", R"({"columns":["step","a"],"index":[0,1],"data":[[5,2],[6,3]]})", "a 5:2 6:3");
        add("a dict of lists", "{\n \"loss\": [\n  2,\n  NaN\n ]\n}\n", "loss 0:2 1:nan");
        add("an error that speaks of NaN", "step 1 loss 2.5\nRuntimeError: 'Exp' returned nan values\n",
            "loss 1:2.5; !line 2");
        add("settings above a console log", "{\n \"layers\": [\n 2\n ]\n}\nstep 1 loss 2.5\n", "loss 1:2.5");
        add("a sparse column", "step,a,val_loss\n1,1,9\n2,1,\n3,1,8\n4,1,\n", "a 1:1 2:1 3:1 4:1; val_loss 1:9 3:8");
        add("rows of another kind", "step,loss,val_loss\n1,1,\n2,2,\n3,3,\n4,,9\n", "loss 1:1 2:2 3:3; val_loss 4:9");
        add("a shorter run", "Step,x - loss,y - loss\n1,1,1\n2,2,2\n3,3,\n", "loss 1:1 2:2 3:3; loss 1:1 2:2");
        add("a last cell that is still to come", "step,a\n1,1\n2,2\n3,", "a 1:1 2:2");

        add("validation between epochs",
            "epoch,phase,step,a\n0,train,1,1\n0,train,3,2\n0,val,1,8\n0,val,2,8\n1,train,1,3\n1,train,3,4\n1,val,1,9\n",
            "a 1:1 3:2 4:3 6:4; val/a 3:8 3:8 6:9");
        add("the same by its column", "epoch,step,a,val_a\n0,2,1,\n0,4,2,\n0,1,,8\n1,2,3,\n1,1,,9\n",
            "a 2:1 4:2 6:3; val_a 4:8 6:9");
        add("validation at the training's steps", "step,split,a\n2,train,1\n1,val,8\n4,train,2\n3,val,9\n",
            "a 2:1 4:2; val/a 1:8 3:9");
        add("ranks", "step,rank,a\n1,0,1\n2,0,2\n1,1,3\n2,1,4\n", "rank 1:0 1:1 2:0 2:1; a 1:1 1:3 2:2 2:4");
    }
    void readsRows() {
        QFETCH(const QString, content);
        QFETCH(const QString, expected);
        QCOMPARE(textOf(read(content.toStdString())), expected);
    }

    void readsDates() {
        const Runs runs = read("step,timestamp,a\n1,1970/01/02 00:01:02,1\n2,02.01.1970 00:02,1\n");
        QCOMPARE(runs.runs.at(0).series.at(0)->stamp(0).time, 86'462);
        QCOMPARE(runs.runs.at(0).series.at(0)->stamp(1).time, 86'520);
    }

    void saysWhatATableLacks() {
        CHECK_CONTAINS(errorOf([&] { read("1,2.5\n2,3.5\n"); }), "has no header");
        CHECK_CONTAINS(errorOf([&] { read("step;loss\n"); }), "no rows");
        CHECK_CONTAINS(errorOf([&] { read("step,loss\n1,2,3\n"); }), "line 2: skipped a row");
    }
};

const Registered<TableLogTest> registered;

} // namespace ts::test::table_log_test

#include "TableLogTest.moc"

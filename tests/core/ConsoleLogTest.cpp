#include "core/logs/LogPath.h"
#include "tests/support/LogText.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"

namespace ts::test::console_log_test {

using namespace ts::logs;

class ConsoleLogTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Runs read(const std::string& content, const logs::ReadOptions& options = {}) const {
        return *LogPath(m_folder.write("log", content), {}, options).update();
    }

private slots:
    void readsLines_data() {
        QTest::addColumn<QString>("content");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const char* content, const char* expected) {
            QTest::newRow(name) << content << expected;
        };
        add("batches after the epoch, and an evaluation's own",
            "Epoch(train) [1][20/25]  eta: 2 days, 1:00:00  loss: 2.5\nEpoch(val) [1][4/4]  mAP: 0.5\n"
            "Epoch(train) [2][20/25]  eta: 1 day, 1:00:00  loss: 1.5\n",
            "loss 20:2.5 45:1.5; val/mAP 20:0.5");
        add("a log that starts late", "Epoch [3][10/72]\tloss: 2.5\n", "loss 154:2.5");
        add("one that counts from 0", "Epoch: [3]  [ 0/72]  loss: 2.5 (2.75)\n", "loss 216:2.5");
        add("a count that runs on by itself", "Epoch [2][150/900] loss: 2.5\nEpoch [3][250/900] loss: 1.5\n",
            "loss 150:2.5 250:1.5");
        add("iterations, and an evaluation's own", "Iter(train) [ 30/90]  loss: 2.5\nIter(val) [70/70]  mIoU: 8.5\n",
            "loss 30:2.5; val/mIoU 30:8.5");
        add("a phase in the epoch's place",
            "Train: 0 [  8/10 ( 80%)]  Loss: 6.5 (6.75)\nTest: [ 2/2]  Loss: 5.5 (5.25) Acc@1 3.5 (3.25)\n"
            "Train: 1 [  8/10 ( 80%)]  Loss: 4.5 (4.75)\n",
            "Loss 8:6.5 18:4.5; test/Loss 8:5.5; test/Acc@1 8:3.5");
        add("a summary of the test above it", "step 5 loss 2.5\nTest: [0/1] loss: 3.5\n* Acc@1 4.5 loss 3.25\n",
            "loss 5:2.5; test/loss 5:3.5 5:3.25; test/Acc@1 5:4.5");
        add("a phase on a line of its own", "Epoch 1\nloss: 2.5\nValidating...\nloss: 3.5\nEpoch 2\nloss: 1.5\n",
            "loss 1:2.5 2:1.5; val/loss 1:3.5");
        add("a phase that goes for the next score", "Epoch 1\ntrain Loss: 2.5 Acc: 0.5\nval Loss: 3.5 Acc: 0.25\n",
            "train Loss 1:2.5; Acc 1:0.5; val Loss 1:3.5; val/Acc 1:0.25");
        add("updates", R"([train_inner][INFO] - {"epoch": 1, "loss": "9.5", "num_updates": "200"}
                          [valid][INFO] - {"epoch": 1, "valid_loss": "6.5", "valid_num_updates": "250"})",
            "loss 200:9.5; valid_loss 250:6.5");
        add("the global step wins", "epoch 1, iteration 0/2 | global_step: 3 | loss: 8.5\n", "loss 3:8.5");
        add("slashes and lists", "epoch=0/micro_step=8/global_step=4, lr=[0.5, 0.5, 0.25], mom=[(0.9, 0.95)]\n",
            "lr 4:0.5; lr/2 4:0.25");
        add("counts before their words",
            "(trainer:453) INFO: 1epoch:train:1-10batch: loss=2.5\n2epoch:train:1-10batch: loss=1.5\n"
            "2epoch results: [train] acc=0.5, [valid] acc=0.25\n",
            "loss 10:2.5 20:1.5; acc 2:0.5; val/acc 2:0.25");
        add("a count with no name", "[0]\tvalid_0's logloss:0.5\n[50]\tvalid_0's logloss:0.25\n",
            "valid_0's logloss 0:0.5 50:0.25");
        add("an epoch and a batch with no name", "[1,  200] loss: 2.5\n[2,  200] loss: 1.5\n", "loss 200:2.5 400:1.5");
        add("names after commas", " 7: 2.5, 2.75 avg loss, 0.01 rate, 448 images\n",
            "value 7:2.5; avg loss 7:2.75; rate 7:0.01");
        add("a source's line, and a test by its heading",
            "I0529 17:21:44.5 253 solver.cpp:270] Iteration 9, Testing net (#0)\n"
            "I0529 17:21:44.6 253 solver.cpp:319]  Test net output #1: loss = 0.5 (* 1 = 0.5 loss)\n",
            "test/loss 9:0.5");
        add("lines under a step", "[step=1/9]\n  tokens=1,024\n  norm=0.5\n[step=2/9]\n  tokens=2,048\n  norm=nan\n",
            "tokens 1:1024 2:2048; norm 1:0.5 2:nan");
        add("an evaluation with no loss or step", "lr: 0.5\nstep 4 loss 2.5\nppl: 8.5\nTotal time: 3.5\n",
            "loss 4:2.5; ppl 4:8.5");
        add("a number that recurs", "step 1 loss 2.5\nmargin: 0.5\nstep 2 loss 1.5\nmargin: 0.75\n",
            "loss 1:2.5 2:1.5; margin 1:0.5 2:0.75");
        add("printed objects",
            "step 1 a tensor(12., dtype=torch.float16)\nstep 2 a: tensor([1.5], grad_fn=<MulBackward0>)\n"
            "{'step': 3, 'a': Array(nan, dtype=float32)}\nstep 4 a tf.Tensor(2.5, shape=(), dtype=float32)\n"
            "step 5 a=<tf.Tensor: shape=(), dtype=float32, numpy=3.5>\nstep np.int64(6) a np.float32(4.5)\n",
            "a 1:12 2:1.5 3:nan 4:2.5 5:3.5 6:4.5");
        add("a bare 0", "step 1 | lr 0 | loss 2.5 | gpu 3\nstep 2 | lr 0.5 | loss 0 | gpu 3\n",
            "lr 1:0 2:0.5; loss 1:2.5 2:0");
        add("Windows' spellings", "step 1 a=1.#QNAN, b=-1.#INF00\nstep 2 a=-nan(ind), b=-1.#IND\n",
            "a 1:nan 2:nan; b 1:-inf 2:nan");
        add("a decimal comma", "step 1 loss: 2,5 lr: 0,001\n", "loss 1:2.5; lr 1:0.001; !line 1");
        add("null", "x {\"step\": 1, \"loss\": 2.5}\nx {\"step\": 2, \"loss\": null}\n", "loss 1:2.5 2:missing");
        add("prose", "Epoch 1: val_loss improved from inf to 0.5\nEpoch 1 loss: 2.5\n", "loss 1:2.5");
        add("a NaN with no name", "step 1 loss 2.5 number of nan steps: 0\nstep 2 loss 1.5 (2.5, nan)\n",
            "loss 1:2.5 2:1.5; number of nan steps 1:0; !line 2");
        add("a number in the logger's prefix", "(main.py 172): INFO Train: [1/9][10/20]\teta 0:15:01 loss 6.5 (6.75)\n",
            "loss 10:6.5");
        add("COCO's conditions", "step 1 loss 2.5\n Average Precision (AP) @[ IoU=0.50 | maxDets=100 ] = 0.25\n",
            "loss 1:2.5");
        add("only the last bar of each epoch, with no rate",
            "Epoch 1: 100%|##| 4/4 [00:01<00:00, loss=2.5]\nEpoch 2: 100%|##| 4/4 [00:01<00:00, loss=1.5]\n",
            "loss 4:2.5 8:1.5");
        add("a history", "INFO history:{'loss': [2.5, nan], 'acc': [0.5, 0.5]}\n", "loss 1:2.5 2:nan; acc 1:0.5 2:0.5");
        add("a history after its epochs", "Epoch 1\nloss: 2.5\nEpoch 2\nloss: 1.5\n{'loss': [2.5, 1.5]}\n",
            "loss 1:2.5 2:1.5; history/loss 1:2.5 2:1.5");
        add("a bar",
            "\rSteps:   0%|  | 0/8 [00:00<?, ?it/s]\rSteps:  50%|# | 4/8 [00:01<00:01, 4.0it/s, loss=2.5]"
            "\rSteps: 100%|##| 8/8 [00:02<00:00, 4.0it/s, loss=2.5]\rSteps: 100%|##| 8/8 [00:02<00:00, 4.1it/s, "
            "loss=nan]\rSteps: 100%|##| 8/8 [00:02<00:00, 4.2it/s, loss=nan]\n",
            "loss 4:2.5 8:nan");
        add("a bar for each epoch",
            "Epoch 0: 100%|##| 2/2 [00:01<00:00, 2it/s, v_num=0, loss=2.5]\rEpoch 0:   0%|  | 0/2 [00:00<?, ?it/s, "
            "v_num=0, loss=2.5]\rEpoch 1:  50%|# | 1/2 [00:01<00:00, 2it/s, v_num=0, loss=1.5]\n",
            "loss 2:2.5 3:1.5");
        add("bars that name no epoch",
            "Loss: 2.5: 100%|##| 2/2 [00:01<00:00, 2it/s]\nLoss: 1.5:  50%|# | 1/2 [00:01<00:01, 1it/s]\n",
            "Loss 2:2.5 3:1.5");
        add("a bar of something else", "Map (num_proc=4): 50%|# | 1/2 [00:01<00:01, 1.5it/s]step 3 loss 2.5\n",
            "loss 3:2.5");
        add("columns",
            "  Epoch    GPU_mem   box_loss\n    1/9       2.5G        nan: 100%|##| 4/4 [00:02<00:00, 2it/s]\n"
            "  Class      Box(P     mAP50): 100%|##| 1/1 [00:01<00:00, 1it/s]\n    all        0.5       0.25\n",
            "GPU_mem 4:2.5; box_loss 4:nan; all/mAP50 4:0.25");
        add("columns one space apart", "step loss lr\n1 2.5 0.5\n", "loss 1:2.5; lr 1:0.5");
    }
    void readsLines() {
        QFETCH(const QString, content);
        QFETCH(const QString, expected);
        QCOMPARE(textOf(read(content.toStdString())), expected);
    }

    void tellsRanksApart_data() {
        QTest::addColumn<QString>("prefix");
        for (const char* prefix :
             {"[rank%1]: ", "[default%1]:", "[node7:%1]: ", "%1: ", "[%1] ", "[INFO] [Rank %1] ", "rank=%1 "})
            QTest::newRow(prefix) << prefix;
    }
    void tellsRanksApart() {
        QFETCH(const QString, prefix);
        QString text;
        for (const auto& [rank, step] : {std::pair(0, 1), {0, 2}, {1, 1}, {1, 2}, {0, 3}})
            text += prefix.arg(rank) + QString("step %1 loss %2.5\n").arg(step).arg(rank);
        CHECK_TEXT(textOf(read(text.toStdString())), "loss 1:0.5 1:1.5 2:0.5 2:1.5 3:0.5");
    }

    void offersAPatternThatReadsWhatGaveNothing() {
        std::string text = "saving to out/v1.5/ckpt.pt\n";
        for (int step = 1; step <= 3; ++step)
            text += QString("step %1 loss 2.5\n10:00:0%1.5 it's (gap)<%1.5e-1> top1<%2>\nsaved at 10:00:0%1.25\n")
                        .arg(step)
                        .arg(step == 3 ? "nan" : "-0.5")
                        .toStdString();
        const Runs runs = read(text);
        QCOMPARE(runs.warnings.size(), 1);
        QVERIFY(runs.runs[0].isInDoubt);
        CHECK_CONTAINS(runs.warnings[0].text(), "line 3: 3 lines that look like metrics");
        CHECK_CONTAINS(runs.warnings[0].text(), "NaN");
        const std::string pattern = asText(runs.warnings[0].remedy).section('\'', 1, 1).toStdString();
        CHECK_TEXT(textOf(read(text, {.patterns = {linePattern(pattern),
                                                   linePattern(R"(step (?<step>\d+) loss (?<loss>\S+))")}})),
                   "loss 1:2.5 2:2.5 3:2.5; gap 1:0.15 2:0.25 3:0.35; top1 1:-0.5 2:-0.5 3:nan");
    }

    void warnsOfAGroupThatIsNoNumber() {
        CHECK_TEXT(textOf(read("1 2.5\n2 oops\n", {.patterns = {linePattern(R"((?<step>\d) (?<a>\S+))")}})),
                   "a 1:2.5; !line 2");
    }
};

const Registered<ConsoleLogTest> registered;

} // namespace ts::test::console_log_test

#include "ConsoleLogTest.moc"
